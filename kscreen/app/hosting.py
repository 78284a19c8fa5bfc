"""What the server and the pages' kernels agree on, under `kscreen app` and on Binder."""

import atexit
import os
import shutil
import sys
import tempfile
from typing import Any

from traitlets.config import Config

STORE_VARIABLE = "KSCREEN_STORE"
EXAMPLE_VARIABLE = "KSCREEN_EXAMPLE"
SCHEDULER_VARIABLE, DEVICE_VARIABLE = "KSCREEN_SCHEDULER", "KSCREEN_DEVICE"
_IDLE_SECONDS = 600


def is_voila_page() -> bool:
    return "VOILA_REQUEST_URL" in os.environ


def is_public_server() -> bool:
    return any(name.startswith("BINDER_") for name in os.environ)


def skip_slow_import() -> None:
    """For kscreen's own processes. Voila and plotly load jsonschema, which would spend over a
    second on a grammar for web addresses that neither of them checks.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def open_store() -> str:
    """Make the private folder that this server's kernels will find, and that goes when it exits."""
    folder = os.environ[STORE_VARIABLE] = tempfile.mkdtemp(prefix="kscreen-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def configure_voila(config: Config) -> None:
    """End each kernel with its page, and let pages ask nothing of other hosts."""
    config.VoilaConfiguration.prelaunch_hook = _set_xsrf_cookie
    config.VoilaConfiguration.page_config_hook = _without_mathjax
    # For pages that could not say goodbye. Kernels with an open page are never culled.
    config.MappingKernelManager.update(cull_idle_timeout=_IDLE_SECONDS, cull_interval=60)


def _without_mathjax(page_config: dict[str, Any], **_: Any) -> dict[str, Any]:
    return page_config | {"fullMathjaxUrl": None, "mathjaxConfig": None}


def _set_xsrf_cookie(request: Any, notebook: Any, cwd: str) -> None:
    # Reading the token sets the cookie, without which a closing page's request is refused.
    _ = request.xsrf_token
