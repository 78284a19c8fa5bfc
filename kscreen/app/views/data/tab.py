"""Load files or an example, and see what was understood."""

from functools import partial
from html import escape

import ipywidgets as w
from rich.filesize import decimal as file_size

from kscreen.app.hosting import is_public_server
from kscreen.app.loading import LABELS, MATRIX
from kscreen.app.session import SCREEN_TAB
from kscreen.app.views.context import Context, upload_control
from kscreen.app.views.data.feature_search import FeatureSearch
from kscreen.app.views.data.preprocessing import Preprocessing
from kscreen.app.views.data.reading import Reading
from kscreen.app.widgets.controls import column, paragraphs, row, show, styled, text
from kscreen.common.words import counted, shortened, some_of
from kscreen.data.dataset import Dataset
from kscreen.examples import EXAMPLES

_HINTS = {
    MATRIX: "Features and samples, either way round",
    LABELS: "Sample names and classes, unless the matrix holds them",
}
_MOST_CLASSES_LISTED = 12


class DataTab:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        wiring = context.wiring
        self._uploads = {
            kind: upload_control(context, f"Load {kind}", partial(context.intake.load_upload, kind))
            for kind in _HINTS
        }
        self._examples = [
            wiring.button(
                f"Example {name}", partial(context.intake.load_example, name), "ks-example"
            )
            for name in EXAMPLES
        ]
        self._open = upload_control(context, "Open a saved result", context.intake.open_result)
        self._summary = text(classes="ks-grow ks-summary")
        self._onward = wiring.button(
            "Next: screen panels", lambda: setattr(session, "tab", SCREEN_TAB), "ks-primary"
        )
        self._in_use = column(Preprocessing(context).widget, FeatureSearch(context).widget)
        understood = column(
            row(self._summary, self._onward), Reading(context).widget, classes="ks-card"
        )
        self._loaded = column(understood, self._in_use)
        self.widget = column(styled(w.Box(self._choices()), "ks-halves"), self._loaded)
        session.watch("loaded waiting draft", self._show)
        session.jobs.observe(lambda _: self._lock_during_runs(), "activity")

    def _choices(self) -> list[w.Widget]:
        where = "a public Binder server" if is_public_server() else "the computer that runs kscreen"
        where += ", and to the workers of your Dask cluster" * bool(self._session.client)
        own = column(
            w.HTML("<h2>Load your data</h2>"),
            *self._uploads.values(),
            text(
                f"CSV, TSV, Excel, GEO, GCT, MaxQuant, DIA-NN, Olink, Parquet or h5ad, zipped or "
                f"not. Files go only to {where}.",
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
        files = (shown.files if shown else {}) | waiting
        for kind, upload in self._uploads.items():
            upload.caption = _HINTS[kind]
            if kind in files:
                name, n_bytes = files[kind].table.source
                state = "not in use yet" if kind in waiting else "in use"
                upload.caption = f"{name} ({file_size(n_bytes)}), {state}"
        if shown:
            self._summary.value = _summary(shown.data)
        show(self._loaded, shown)
        for widget in (self._onward, self._in_use):
            show(widget, not self._session.draft)

    def _lock_during_runs(self) -> None:
        activity = self._session.jobs.activity
        for control in (*self._uploads.values(), *self._examples, self._open):
            control.disabled = bool(activity and activity.can_cancel and not activity.is_background)


def _summary(data: Dataset) -> str:
    n_samples, n_features = data.matrix.shape
    classes = [f"{shortened(name, 24)} ({count})" for name, count in data.classes.items()]
    facts = {
        "features": f"{n_features:,}",
        "labelled samples" if classes else "samples": f"{n_samples:,}",
        "class" if len(classes) == 1 else "classes": (", ".join(classes) or "none yet")
        if len(classes) <= _MOST_CLASSES_LISTED
        else f"{len(classes):,}",
    }
    tiles = "".join(f"<p><b>{escape(fact)}</b>{name}</p>" for name, fact in facts.items())
    files = [f"{source.name} ({file_size(source.n_bytes)})" for source in data.sources]
    lines = [f"Files: {' and '.join(files)}."] if files else []
    if classes and not data.unlabelled:
        lines.append("Every sample has a label.")
    if n_missing := data.n_missing:
        lines.append(f"{counted(n_missing, 'value')} missing or below the detection limit.")
    summary = f'<h2>{escape(data.name)}</h2><div class="ks-facts">{tiles}</div>'
    summary += paragraphs([*lines, *data.notes], "ks-muted")
    if data.unlabelled:
        names = paragraphs([some_of(data.unlabelled, most=len(data.unlabelled))])
        title = f"List the {counted(len(data.unlabelled), 'sample')} with no label"
        summary += f"<details><summary>{title}</summary>{names}</details>"
    return summary
