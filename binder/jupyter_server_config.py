"""Gives Binder's Voila pages what `kscreen app` gives its own. postBuild installs it."""

import os

from kscreen.app.hosting import configure_voila, open_store

# Binder may give only 1 GB. With these, the kernels reuse what their threads have freed.
os.environ.update(MALLOC_ARENA_MAX="1", ARROW_DEFAULT_MEMORY_POOL="system")
open_store()
configure_voila(get_config())  # noqa: F821
