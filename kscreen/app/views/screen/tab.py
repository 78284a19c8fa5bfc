"""Choose the classes and settings, and start the screen."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w

from kscreen.app import analysis
from kscreen.app.derived import Derived
from kscreen.app.records import Request
from kscreen.app.views.context import Context, disable_while_busy, upload_control
from kscreen.app.views.screen.results import Results
from kscreen.app.views.screen.sample_fields import SampleFields
from kscreen.app.views.settings_fields import SettingsFields
from kscreen.app.widgets.controls import column, field, row, set_options, show, text, toggle_class
from kscreen.common.checks import LARGEST_SIZE
from kscreen.common.words import counted, shortened
from kscreen.data.dataset import Dataset
from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.outcomes.metrics import METRICS
from kscreen.ranking.methods import RANKERS
from kscreen.screening.timing import Estimate
from kscreen.settings import PREPROCESSING, Settings
from kscreen.validation.analyze import estimate

_TOP_X_SLIDER_END = 200
_FOLDS = [*((f"{count} folds", count) for count in (3, 5, 10, 20)), ("Leave-one-out", "loo")]
_SEARCHES = [("Every panel", "exhaustive"), ("Beam (not exhaustive)", "beam")]
_IN_MAIN_ROW = {
    "top_x",
    "size",
    "classifier",
    "metric",
    "cutoff",
    "specificity",
    "prior_list",
    *PREPROCESSING,
}


def _forecast(client: object, data: Dataset, request: Request) -> Estimate:
    """Timing a sample also compiles the chosen classifier, ahead of the click."""
    options = request.settings.changed()
    return estimate(data, request.positive, negative=request.negative, client=client, **options)


class ScreenTab:
    def __init__(self, context: Context) -> None:
        self._session, self._wiring = session, wiring = context.session, context.wiring
        self._fields = SettingsFields(context)
        self._forecast = Derived(
            session,
            "request",
            lambda: (session.loaded.data, session.request) if session.loaded else None,
            partial(_forecast, session.client),
            is_timed=True,
        )
        self._classes = {
            role: wiring.on_value(
                w.Dropdown(layout={"width": "146px"}), partial(session.choose_class, role)
            )
            for role in ("positive", "negative")
        }
        self._analyze = wiring.button("Analyze", partial(analysis.analyze, session), "ks-primary")
        self._workload = text(classes="ks-muted ks-workload")
        self._obstacle = text(classes="ks-notice ks-error")
        advanced = self._advanced(context)
        show(advanced, False)
        self._more = wiring.button("", lambda: show(advanced, advanced.layout.display), "ks-more")
        last = column(self._workload, row(self._more, self._analyze), classes="ks-field")
        settings = column(row(*self._main(), last, classes="ks-fields"), advanced)
        self._settings = column(settings, classes="ks-card ks-settings")
        self.widget = column(
            self._settings,
            self._obstacle,
            Results(context).widget,
        )
        self._fields.refresh()
        session.watch("loaded request", self._show)
        disable_while_busy(session, self._analyze)
        self._forecast.watch(self._show_forecast)
        session.jobs.observe(lambda _: self._show_forecast(), "message")

    def _main(self) -> list[w.Widget]:
        fields = self._fields
        classifiers = [(classifier.title, name) for name, classifier in CLASSIFIERS.items()]
        metrics = [(metric.column, name) for name, metric in METRICS.items()]
        self._specificity = fields.slider(
            "specificity", "At specificity", 0.01, lambda _: (0.01, 1)
        )
        measure = w.Dropdown(options=metrics)
        measure.tooltip = "; ".join(f"{m.column}: {m.heading}" for m in METRICS.values())
        return [
            field("Class Positive", "The class to detect.", self._classes["positive"]),
            field("Class Negative", "The class to tell it from.", self._classes["negative"]),
            fields.slider("top_x", "Top features (Top_X)", 1, self._top_x_limits),
            self._sizes(),
            fields.stock("classifier", "Classifier", w.Dropdown(options=classifiers), 122),
            fields.stock("metric", "Measure", measure, 110),
            self._specificity,
            fields.slider("cutoff", "Cutoff", 0.01, lambda s: (s.measure.lowest, 1)),
        ]

    def _sizes(self) -> Any:
        ends = [
            w.Dropdown(options=range(1, LARGEST_SIZE + 1), layout={"width": "52px"}) for _ in "ab"
        ]

        def set_smallest(size: int) -> None:
            sizes = self._session.request.settings.sizes
            self._fields.change(size=size if len(sizes) == 1 else (size, max(size, sizes[-1])))

        def set_largest(size: int) -> None:
            self._fields.change(size=(min(size, self._session.request.settings.sizes[0]), size))

        def show_sizes(settings: Settings) -> None:
            ends[0].value, ends[1].value = settings.sizes[0], settings.sizes[-1]

        self._wiring.on_value(ends[0], set_smallest)
        self._wiring.on_value(ends[1], set_largest)
        control = row(ends[0], text("to"), ends[1], classes="ks-tight")
        return self._fields.add("size", "Panel size", control, show_sizes)

    def _advanced(self, context: Context) -> w.Widget:
        fields, button = self._fields, self._wiring.button
        other = w.Text(placeholder="RandomForestClassifier", continuous_update=False)
        self._wiring.on_value(other, lambda name: fields.change(classifier=name.strip() or "elm"))
        self._beam_width = fields.number("beam_width", "Beam width")
        self._groups = upload_control(
            context, "Load feature groups", partial(context.intake.load_list, "one_per")
        )
        listed = upload_control(
            context, "Load a list", partial(context.intake.load_list, "candidates")
        )
        rankers = [(ranker.title, name) for name, ranker in RANKERS.items()]
        self._no_groups = button("Remove", partial(fields.change, one_per=()), "ks-small")
        groups = column(self._groups, self._no_groups)
        how = row(
            fields.stock("ranker", "Rank features by", w.Dropdown(options=rankers), 175),
            fields.fraction("min_fold_change", "Min. fold change"),
            button("Use all features", lambda: fields.change(top_x=self._n_features())),
            fields.stock("folds", "Cross-validation", w.Dropdown(options=_FOLDS), 130),
            fields.number("repeats", "Repeats"),
            fields.number("seed", "Seed"),
            fields.stock("search", "Search", w.Dropdown(options=_SEARCHES), 175),
            self._beam_width,
            fields.number("keep", "Panels to list"),
            field("Other classifier (slow)", "The name of any scikit-learn classifier.", other),
            classes="ks-fields",
        )
        which = row(
            column(
                fields.names(
                    "candidates",
                    "Only these features",
                    "Paste features or genes, in place of Top_X",
                ),
                listed,
            ),
            fields.names(
                "include",
                "Always include",
                "Features, genes or sample columns. They count towards the panel size",
            ),
            fields.names("exclude", "Never include", "One name on each line"),
            fields.add("one_per", "At most one of a group", groups, lambda _: None),
            classes="ks-fields ks-lists",
        )
        samples = row(
            *SampleFields(context, fields).widgets,
            fields.number("shuffles", "Shuffles"),
            fields.number("outer_repeats", "Outer repeats"),
            classes="ks-fields",
        )
        return column(how, samples, which, classes="ks-advanced")

    def _n_features(self) -> int:
        return self._session.loaded.data.matrix.shape[1] if self._session.loaded else 1

    def _top_x_limits(self, settings: Settings) -> tuple[int, int, int]:
        return 1, self._n_features(), _TOP_X_SLIDER_END

    def _show(self) -> None:
        show(self._settings, self._session.loaded)
        if not self._session.loaded:
            return
        request, loaded = self._session.request, self._session.loaded
        settings = request.settings
        offered = {
            "positive": loaded.data.classes,
            "negative": loaded.class_sizes(request.positive),
        }
        with self._wiring.muted():
            for role, dropdown in self._classes.items():
                set_options(
                    dropdown,
                    [(f"{shortened(name, 14)} ({n})", name) for name, n in offered[role].items()],
                )
                dropdown.value = getattr(request, role) or None
        n_hidden = len(settings.changed().keys() - _IN_MAIN_ROW)
        self._more.description = f"More ({n_hidden} set)" if n_hidden else "More…"
        grouped = f"{counted(len(settings.one_per), 'row')} in use"
        self._groups.caption = grouped if settings.one_per else "Two columns: feature and group"
        show(self._no_groups, settings.one_per)
        show(self._specificity, settings.specificity)
        show(self._beam_width, settings.search == "beam")

    def _show_forecast(self) -> None:
        value = self._forecast.value
        is_error = isinstance(value, Exception)
        self._workload.value = "" if is_error else escape(str(value or "Estimating the time…"))
        toggle_class(self._workload, "ks-failed", isinstance(value, Estimate) and value.is_refused)
        self._obstacle.value = escape(str(value)) if is_error else ""
        message = self._session.jobs.message
        show(self._obstacle, is_error and not (message and message.text == str(value)))
