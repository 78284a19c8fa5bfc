"""Time to an event: a panel's risk groups, and the ranking of all features."""

import re
from typing import Any

import ipywidgets as w
import pandas as pd

from kscreen import plots
from kscreen.app import extra_files
from kscreen.app.questions import Question
from kscreen.app.views.answers import Listing, Section
from kscreen.app.views.context import Context
from kscreen.app.views.extra_file import extra_file
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, numbers_html, row, set_options, show, text
from kscreen.data.labels import CLASS
from kscreen.errors import SettingsError
from kscreen.explore.survival.ranking import rank_survival
from kscreen.explore.survival.risk import Survival, survival
from kscreen.plots.samples import MOST_LEVELS

_LIKELY_TIME = re.compile(r"(?i)time|days|months|years|surv|follow")
_LIKELY_EVENT = re.compile(r"(?i)event|status|dea[dt]")
_NESTED = "The verdict's out-of-fold calls"
_COHORT = "The loaded cohort"
_HOLDOUT = "The held-out samples"


class _FollowUp(Section):
    """The controls that say where the times and events are."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._time, self._event = (self.choice(name, [], 170) for name in ("time", "event"))
        self._file = extra_file(
            context, "clinical", "Load clinical table", "Optional: sample names, and more columns"
        )
        self._fields = [
            field("Time", "Until the event or the last visit, in any unit.", self._time),
            field("Event", "Whether it was seen: 1 or 0, dead or alive.", self._event),
        ]

    def show_data(self) -> None:
        self._offer(extra_files.sample_columns(self._session))

    def _offer(self, table: pd.DataFrame) -> None:
        counts = table.nunique().to_dict()
        times = [name for name in table.select_dtypes("number") if counts[name] > 2]
        events = [name for name in table if 1 <= counts[name] <= 6]
        for control, names, likely in (
            (self._time, times, _LIKELY_TIME),
            (self._event, events, _LIKELY_EVENT),
        ):
            best = [name for name in names if likely.search(str(name))]
            others = [name for name in names if name not in best]
            set_options(
                control,
                [(name, name) for name in best]
                + ([("Choose…", "")] if not best else [])
                + [(name, name) for name in others],
            )

    def _follow_up(self) -> dict[str, Any]:
        return {
            "time": self._time.value,
            "event": self._event.value,
        } | extra_files.clinical_argument(self._session)

    def check(self) -> None:
        if not self._time.value or not self._event.value:
            raise SettingsError(
                "Choose a column of times and one of events. If the labels have none, load a "
                "clinical table."
            )


class SurvivalRanking(_FollowUp):
    trait = "survival_ranking"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._listing = Listing(self._wiring)
        export = self._wiring.button(
            "Export CSV", lambda: self.export("survival-ranking", self.found)
        )
        head = [
            w.HTML("<h2>Which features go with the time to an event? Cox's score test</h2>"),
            self._file,
        ]
        question = Question(
            "Ranking by survival",
            rank_survival,
            self._arguments,
        )
        body = [column(self.words, self._listing.widget, row(export), classes="ks-card ks-cox")]
        self.frame(question, "Rank features", head, self._fields, body)

    def _arguments(self) -> dict[str, Any]:
        request = self._session.request
        return self._follow_up() | request.exploring | request.options(["groups"])

    def show_answer(self, found: pd.DataFrame) -> None:
        count = int((found["q_value"] <= 0.05).sum())
        notes = [*found.attrs["notes"], "A positive score means more risk at higher values."]
        self.say(f"{count:,} of {len(found):,} features have q ≤ 0.05.", notes)
        self._listing.show(found, ["symbol"])


class RiskGroups(_FollowUp):
    trait = "survival"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._source = self.control(w.Dropdown(options=[_NESTED], layout={"width": "240px"}))
        self._source.observe(lambda _: self.refit_controls(), "value")
        kept = self.asked.get("covariates", ())
        self._covariates = self.control(
            w.SelectMultiple(options=kept, value=kept, rows=3, layout={"width": "170px"})
        )
        self._tables = [
            text(classes=f"ks-scroll ks-{name}") for name in ("hazards", "marker-hazards")
        ]
        self._curves = PlotCard(context, "kaplan-meier", "ks-tall")
        self._ratios = PlotCard(context, "hazard-ratios")
        self._fits = text(classes="ks-muted")
        self._markers = column(w.HTML("<h2>Cox model of its markers</h2>"), self._tables[1])
        models = column(
            w.HTML("<h2>Cox model of the panel's score</h2>"),
            self._tables[0],
            self._fits,
            self._markers,
            row(
                self._wiring.button(
                    "Export risk groups", lambda: self.export("risk-groups", self.found.samples)
                )
            ),
            classes="ks-card",
        )
        fields = [
            field("Risk groups from", "Never from a fit to the same samples.", self._source),
            *self._fields,
            field(
                "Covariates (Ctrl-click)",
                "For the Cox model. Ctrl-click picks several.",
                self._covariates,
            ),
        ]
        head = [
            w.HTML("<h2>Do the samples that a panel calls positive have their event sooner?</h2>"),
            self._file,
        ]
        body = [
            column(self.words, classes="ks-card"),
            self.grid(self._curves, models, self._ratios),
        ]
        self.frame(
            Question("Fitting survival", survival, self._arguments),
            "Compare risk groups",
            head,
            fields,
            body,
        )
        self._session.watch("locked cohort", self.refit_controls)

    def show_data(self) -> None:
        panel = self._session.locked
        sources = [
            _NESTED,
            *([_COHORT] if panel and extra_files.cohort_of(self._session) else []),
            *([_HOLDOUT] if panel and panel.holdout else []),
        ]
        set_options(self._source, sources)
        cohort = extra_files.cohort_of(self._session) if self._source.value == _COHORT else None
        self._offer(table := extra_files.sample_columns(self._session, cohort))
        counts, numbers = table.nunique().to_dict(), table.select_dtypes("number")
        usable = [
            name
            for name in table
            if name != CLASS
            and counts[name] > 1
            and (name in numbers or counts[name] <= MOST_LEVELS // 2)
        ]
        set_options(self._covariates, usable)

    def _arguments(self) -> dict[str, Any]:
        source = extra_files.result_argument(self._session)
        if self._source.value != _NESTED:
            source = extra_files.panel_arguments(self._session, self._source.value == _COHORT)
        return source | self._follow_up() | {"covariates": self._covariates.value}

    def show_answer(self, found: Survival) -> None:
        self.say(found.headline, found.notes)
        for widget, table in zip(
            self._tables, (found.hazard_ratios, found.marker_hazard_ratios), strict=True
        ):
            widget.value = numbers_html(table.dropna(axis=1, how="all"), ".3g")
        show(self._markers, found.marker_hazard_ratios.notna().any(axis=None))
        self._fits.value = f"Concordance of the score alone: {found.concordance:.2f}."
        if len(found.hazard_ratios) > 1:
            self._fits.value += f" Of the model, on its own samples: {found.model_concordance:.2f}."
        self._curves.draw(plots.survival_curves(found))
        show(self._ratios.widget, len(found.hazard_ratios) > 1)
        self._ratios.draw(plots.hazard_plot(found.hazard_ratios))
