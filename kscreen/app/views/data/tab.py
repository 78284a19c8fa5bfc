"""Load files or an example."""

from functools import partial

import ipywidgets as w
from rich.filesize import decimal as file_size

from kscreen.app.hosting import is_public_server
from kscreen.app.loading import LABELS, MATRIX
from kscreen.app.views.context import Context, file_slot, upload_control
from kscreen.app.views.sections import Later
from kscreen.app.widgets.controls import column, row, show, styled, text
from kscreen.examples import EXAMPLES

_HINTS = {
    MATRIX: "Features and samples, either way round",
    LABELS: "Sample names and classes, unless the matrix holds them",
}


class DataTab:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        wiring = context.wiring
        self._uploads = {
            kind: upload_control(context, f"Load {kind}", partial(context.intake.load_upload, kind))
            for kind in _HINTS
        }
        self._slots = {
            kind: file_slot(context, upload, partial(context.intake.pairing.remove, kind))
            for kind, upload in self._uploads.items()
        }
        self._examples = [
            wiring.button(
                f"Example {name}", partial(context.intake.load_example, name), "ks-example"
            )
            for name in EXAMPLES
        ]
        self._open = upload_control(context, "Open a saved result", context.intake.open_result)
        self._loaded = Later(context, "data.loaded:LoadedData")
        self.widget = column(styled(w.Box(self._choices()), "ks-halves"), self._loaded.widget)
        session.watch("loaded waiting draft", self._show)
        session.jobs.observe(lambda _: self._lock_during_runs(), "activity")
        self._lock_during_runs()

    def _choices(self) -> list[w.Widget]:
        where = "a public Binder server" if is_public_server() else "the computer that runs kscreen"
        if self._session.client:
            where += ", and to the workers of your Dask cluster"
        own = column(
            w.HTML("<h2>Load your data</h2>"),
            *(slot for slot, _ in self._slots.values()),
            text(
                "CSV, Excel, GEO, Parquet, h5ad or an instrument's export, zipped or not. Files go "
                f"only to {where}.",
                "ks-muted",
            ),
            classes="ks-card",
        )
        described = zip(self._examples, EXAMPLES.values(), strict=True)
        examples = column(
            w.HTML("<h2>Or try an example</h2>"),
            *(row(button, text(example.description, "ks-muted")) for button, example in described),
            row(
                text(
                    "Acute lymphoblastic leukaemia, from Chiaretti et al. 2004.", "ks-muted ks-grow"
                ),
                self._open,
            ),
            classes="ks-card",
        )
        return [own, examples]

    def _show(self) -> None:
        shown, waiting = self._session.shown, self._session.waiting
        files = self._session.shown_files
        for kind, upload in self._uploads.items():
            upload.caption = _HINTS[kind]
            show(self._slots[kind][1], kind in files)
            if kind in files:
                name, n_bytes = files[kind].table.source
                state = "not in use yet" if kind in waiting else "in use"
                upload.caption = f"{name} ({file_size(n_bytes)}), {state}"
        self._loaded.show(shown)

    def _lock_during_runs(self) -> None:
        activity = self._session.jobs.activity
        removers = (remove for _, remove in self._slots.values())
        for control in (*self._uploads.values(), *removers, *self._examples, self._open):
            control.disabled = bool(activity and activity.can_cancel and not activity.is_background)
