"""The preprocessing steps, and what they do to the data."""

import ipywidgets as w

from kscreen import plots
from kscreen.app.derived import Arguments, Derived
from kscreen.app.session import DATA_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.views.settings_fields import SettingsFields
from kscreen.app.widgets.controls import column, paragraphs, row, show, styled, text, toggle_class
from kscreen.preprocess.overview import Overview, overview
from kscreen.settings import AUTO, PREPROCESSING, Settings

_CHOICES: dict[str, tuple[str, dict[str, object]]] = {
    "normalize": (
        "Normalise samples",
        {
            "Automatic": AUTO,
            "No": "none",
            "Median of ratios": "median-ratio",
            "Counts per million": "cpm",
            "Same total": "total",
            "Same median": "median",
            "Same quantiles": "quantile",
        },
    ),
    "log2": ("Take log2", {"Automatic": AUTO, "No": False, "Yes": True}),
    "impute": (
        "Fill gaps with",
        {
            "Automatic": AUTO,
            "Median, or low if <LOD": "median-or-low",
            "Median": "median",
            "Half the minimum": "half-min",
            "Highest Ct value + 1": "twice-max",
        },
    ),
    "min_count": ("Min. count", {"Automatic": AUTO, "None": 0, "1": 1, "5": 5, "10": 10, "20": 20}),
    "scale": (
        "Values as loaded are",
        {"Automatic": AUTO, "Logarithms": "log", "Raw amounts": "linear"},
    ),
}
_FILTERS = {
    "max_missing": "Max. missing (0 to 1)",
    "min_present": "Min. present (0 to 1)",
    "min_sd": "Min. SD",
}


class Preprocessing:
    def __init__(self, context: Context) -> None:
        session, fields = context.session, SettingsFields(context)
        controls = [
            *(
                fields.stock(
                    name,
                    label,
                    w.Dropdown(options=list(options.items())),
                    100 if name in ("log2", "min_count") else 150,
                )
                for name, (label, options) in _CHOICES.items()
            ),
            *(fields.fraction(name, label) for name, label in _FILTERS.items()),
        ]
        defaults = {name: getattr(Settings, name) for name in PREPROCESSING}
        reset = context.wiring.button("Reset", lambda: fields.change(**defaults))
        as_loaded = context.wiring.button(
            "Use as loaded",
            lambda: fields.change(normalize=None, log2=False),
            hint="Neither normalise the samples nor take logarithms",
        )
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
            row(*controls, as_loaded, reset, classes="ks-fields"),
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
        self._effect.value = paragraphs(lines, "ks-failed" if isinstance(found, Exception) else "")
        toggle_class(self._plots, "ks-pending", not is_ready)
        if is_ready and self._session.tab == DATA_TAB and found is not self._drawn:
            self._drawn = found
            for plot, card in self._cards.items():
                card.draw(plot(found))
        show(self._plots, self._drawn is not None)
