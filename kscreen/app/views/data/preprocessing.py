"""The preprocessing steps, and what they do to the data."""

from html import escape

import ipywidgets as w

from kscreen import plots
from kscreen.app.derived import Arguments, Derived
from kscreen.app.session import DATA_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.views.settings_fields import SettingsFields
from kscreen.app.widgets.controls import column, paragraphs, row, show, styled, text, toggle_class
from kscreen.preprocess.overview import Overview, overview
from kscreen.settings import PREPROCESSING, Settings

_CHOICES: dict[str, tuple[str, dict[str, object]]] = {
    "normalize": (
        "Normalise samples",
        {
            "No": "none",
            "Counts per million": "cpm",
            "Same total": "total",
            "Same median": "median",
            "Same quantiles": "quantile",
        },
    ),
    "log2": ("Take log2", {"No": False, "Yes": True}),
    "impute": (
        "Fill gaps with",
        {"Median, or low if <LOD": "auto", "Median": "median", "Half the minimum": "half-min"},
    ),
    "scale": (
        "Values as loaded are",
        {"Detect": "auto", "Logarithms": "log", "Raw amounts": "linear"},
    ),
}
_FILTERS = {
    "max_missing": "Max. missing (0 to 1)",
    "min_present": "Min. present (0 to 1)",
    "min_sd": "Min. SD",
}


def advice_strip(context: Context) -> w.Widget:
    """Offer the usual step for raw counts or intensities, until some step is chosen."""
    session, reason = context.session, text(classes="ks-grow")

    def follow() -> None:
        if session.loaded and session.loaded.advice:
            session.change_settings(**session.loaded.advice.options)

    button = context.wiring.button("", follow, "ks-small")
    strip = row(reason, button, classes="ks-notice ks-advice")

    def refresh() -> None:
        advice = session.loaded.advice if session.loaded else None
        if advice:
            reason.value, button.description = escape(advice.reason), advice.action
        show(strip, advice and not session.request.settings.changed(("log2", "scale")))

    session.watch("loaded request", refresh)
    return strip


class Preprocessing:
    def __init__(self, context: Context) -> None:
        session, fields = context.session, SettingsFields(context)
        controls = [
            *(
                fields.stock(
                    name,
                    label,
                    w.Dropdown(options=list(options.items())),
                    70 if name == "log2" else 170,
                )
                for name, (label, options) in _CHOICES.items()
            ),
            *(fields.fraction(name, label) for name, label in _FILTERS.items()),
        ]
        defaults = {name: getattr(Settings, name) for name in PREPROCESSING}
        reset = context.wiring.button("Reset", lambda: fields.change(**defaults))
        self._effect = text(classes="ks-effect")
        self._cards = {
            plots.sample_boxes: PlotCard(context, "samples-before-after"),
            plots.value_histograms: PlotCard(context, "values-before-after"),
        }
        self._plots = styled(
            w.Box([card.widget for card in self._cards.values()]), "ks-halves ks-bare"
        )
        self.widget = column(
            w.HTML("<h2>Preprocessing</h2>"),
            advice_strip(context),
            row(*controls, reset, classes="ks-fields"),
            self._effect,
            self._plots,
            classes="ks-card ks-preprocessing",
        )
        fields.refresh()
        self._session = session
        self._overview = Derived(
            session, "loaded request", self._steps, lambda data, options: overview(data, **options)
        )
        self._drawn: Overview | None = None
        self._overview.watch(self._show)
        session.watch("tab", self._show)

    def _steps(self) -> Arguments | None:
        loaded, settings = self._session.loaded, self._session.request.settings
        return (loaded.data, settings.changed(PREPROCESSING)) if loaded else None

    def _show(self) -> None:
        found = self._overview.value
        is_ready = isinstance(found, Overview)
        lines = (
            [str(found or "Working…")]
            if not is_ready
            else [
                " ".join(
                    [f"{found.n_kept:,} of {found.n_features:,} features are kept.", *found.notes]
                )
            ]
        )
        self._effect.value = paragraphs(lines, "ks-failed" * isinstance(found, Exception))
        toggle_class(self._plots, "ks-pending", not is_ready)
        if is_ready and self._session.tab == DATA_TAB and found is not self._drawn:
            self._drawn = found
            for plot, card in self._cards.items():
                card.draw(plot(found))
        show(self._plots, self._drawn is not None)
