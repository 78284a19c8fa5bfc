"""`kscreen app`: Voila, open to this computer's user alone, leaving nothing behind."""

import logging
import os
import secrets
import signal
import subprocess
import sys
import webbrowser
from html import escape
from pathlib import Path
from threading import Thread
from typing import Any

import zmq
from jupyter_client.kernelspec import KernelSpecManager
from tornado.ioloop import PeriodicCallback
from traitlets.config import Config
from voila.app import Voila

from kscreen.app.hosting import (
    DEVICE_VARIABLE,
    EXAMPLE_VARIABLE,
    SCHEDULER_VARIABLE,
    configure_voila,
    open_store,
)
from kscreen.engine.execution.context import running_on
from kscreen.engine.gpu import require_device
from kscreen.examples import example_named
from kscreen.settings import Settings

_NOTEBOOK = Path(__file__).with_name("dashboard.ipynb")
_WAKING_MS = 250
_EXTENSIONS = [
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
    "anywidget",
]
# The browser itself refuses any request to another host.
_CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'none'"
)


def serve(
    example: str | None, port: int, open_browser: bool, device: str, scheduler: str | None
) -> None:
    with running_on(scheduler):  # A fault is better named here than on a page.
        require_device((settings := Settings(device=device)).device)
    os.environ.update({DEVICE_VARIABLE: settings.device, SCHEDULER_VARIABLE: scheduler or ""})
    if example:
        example_named(example)
        os.environ[EXAMPLE_VARIABLE] = example.upper()
    server = _Server(config=_config(open_store(), port))
    server.shows_page = open_browser
    server.initialize([])
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), server.stop_soon)
    command = [sys.executable, "-P", "-m", "kscreen.app.precompile"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as compiler:
        try:
            server.start()
        finally:
            compiler.kill()


def _config(store: str, port: int) -> Config:
    config = Config()
    config.Voila.update(
        notebook_path=str(_NOTEBOOK),
        ip="127.0.0.1",
        port=port,
        token=secrets.token_hex(24),
        open_browser=True,  # so that Voila calls `launch_browser` once it listens
        connection_dir_root=store,
        config_file_paths=[],  # Voila would run a voila.py in the working folder.
        log_level=logging.ERROR,
        tornado_settings={
            "allow_remote_access": False,
            "ws_ping_interval": 0,  # Pings keep proxies open, and there is none.
            "headers": {"Content-Security-Policy": _CONTENT_POLICY},
        },
    )
    config.VoilaConfiguration.update(
        template="kscreen",
        allow_template_override="NO",
        file_allowlist=[],
        extension_allowlist=_EXTENSIONS,
        kernel_spec_manager_class=_ThisPython,
    )
    # Otherwise any user of this computer could listen in on the kernel's port.
    config.KernelManager.transport_encryption = "auto" if zmq.has("curve") else "disabled"
    configure_voila(config)
    return config


class _ThisPython(KernelSpecManager):
    """With no kernels on file, Jupyter runs this Python rather than another named python3."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class _Server(Voila):
    shows_page = True

    def launch_browser(self) -> None:
        PeriodicCallback(lambda: None, _WAKING_MS).start()  # On Windows no signal wakes the loop.
        url = f"{self.connection_url}?token={self.token}"
        print(f"kscreen is running at {url}\nPress Ctrl-C here to stop it.", flush=True)
        if self.shows_page:
            # Other users can read a command line, so the token goes through a private file.
            page = Path(self.connection_dir_root, "open.html")
            page.write_text(f'<meta http-equiv="refresh" content="0;url={escape(url)}">', "utf-8")
            Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

    def stop_soon(self, *_: Any) -> None:
        if not hasattr(self, "ioloop"):
            sys.exit()
        self.ioloop.asyncio_loop.call_soon_threadsafe(self.ioloop.stop)
