"""What was understood of the data, and what can be done with them before a screen."""

from functools import partial
from html import escape

from rich.filesize import decimal as file_size

from kscreen.app.session import SCREEN_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.data.feature_search import FeatureSearch
from kscreen.app.views.data.preprocessing import Preprocessing
from kscreen.app.views.data.quality import Quality
from kscreen.app.views.data.reading import ReadingView
from kscreen.app.views.data.roles import RolesView
from kscreen.app.widgets.controls import column, paragraphs, row, show, text
from kscreen.common.words import counted, shortened, some_of
from kscreen.data.dataset import Dataset

_MOST_CLASSES_LISTED = 12


class LoadedData:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        self._summary = text(classes="ks-grow ks-summary")
        self._onward = context.wiring.button(
            "Next: screen panels", partial(session.open_tab, SCREEN_TAB), "ks-primary"
        )
        self._unclassed = context.wiring.button(
            "Use without classes",
            context.intake.pairing.use_draft,
            hint="To check and explore the samples. Screening needs classes",
        )
        self._in_use = column(
            Quality(context).widget, Preprocessing(context).widget, FeatureSearch(context).widget
        )
        halves = row(
            ReadingView(context).widget, RolesView(context).widget, classes="ks-understood"
        )
        understood = column(
            row(self._summary, self._onward, self._unclassed),
            halves,
            classes="ks-card",
        )
        self.widget = column(understood, self._in_use)
        session.watch("loaded draft", self._show)

    def _show(self) -> None:
        if shown := self._session.shown:
            self._summary.value = _summary(shown.data)
        show(self._in_use, not self._session.draft)
        show(self._onward, not self._session.draft and shown and shown.data.classes)
        show(self._unclassed, self._session.draft)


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
    if data.n_outside_subset:
        lines.append(f"Left out {counted(data.n_outside_subset, 'other sample')}.")
    if n_missing := data.n_missing:
        lines.append(f"{counted(n_missing, 'value')} missing, or too low or too high to measure.")
    summary = f'<h2>{escape(data.name)}</h2><div class="ks-facts">{tiles}</div>'
    summary += paragraphs([*lines, *data.notes], "ks-muted")
    if data.unlabelled:
        names = paragraphs([some_of(data.unlabelled, most=len(data.unlabelled))])
        title = f"List the {counted(len(data.unlabelled), 'sample')} with no label"
        summary += f"<details><summary>{title}</summary>{names}</details>"
    return summary
