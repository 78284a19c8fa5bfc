"""Gives Binder's Voila pages what `kscreen app` gives its own. postBuild installs it."""

from kscreen.app.hosting import configure_voila, open_store

open_store()
configure_voila(get_config())  # noqa: F821
