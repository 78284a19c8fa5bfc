"""Clusters of samples, which may become the classes."""

from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app.loading import Loaded
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, row, set_options, show, table_html, text
from kscreen.data.labels import CLASS
from kscreen.errors import SettingsError
from kscreen.explore.clusters import TITLES, Clusters, cluster
from kscreen.explore.profiles import USUAL_FEATURES
from kscreen.plots.samples import MOST_LEVELS


class Clustering(Section):
    trait = "clusters"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        button = self._wiring.button
        self._method = self.choice("method", [(title, name) for name, title in TITLES.items()], 190)
        self._k = self.choice("k", [("Suggested", "auto"), *((str(k), k) for k in range(2, 11))])
        self._count = self.number("features", USUAL_FEATURES, 1, 10**5)
        self._column = self._wiring.on_value(w.Dropdown(), lambda _: self._show_counts())
        self._counts = text(classes="ks-scroll ks-crossed")
        self._against = field("Count against", "A sample column.", self._column)
        self._cards = [PlotCard(context, name) for name in ("clusters", "stability", "consensus")]
        self._of_features = button(
            "Export features' clusters",
            lambda: self.export("feature-clusters", self.found.feature_clusters),
        )
        actions = row(
            self._against,
            button("Export clusters", lambda: self.export("clusters", self.found.table)),
            self._of_features,
            button(
                "Use as the classes", self._use, hint="To find markers that describe the clusters"
            ),
            classes="ks-fields",
        )
        fields = [
            field("Method", "None uses the class labels.", self._method),
            field("Clusters", "Consensus clustering suggests a number.", self._k),
            field("Most variable features", "Each is standardised.", self._count),
        ]
        head = [w.HTML("<h2>Do the samples fall into groups of their own?</h2>")]
        body = [
            column(self.words, actions, self._counts, classes="ks-card"),
            self.grid(*self._cards),
        ]
        self.frame(
            Question("Clustering", cluster, self._arguments, True),
            "Find clusters",
            head,
            fields,
            body,
        )

    def _arguments(self) -> dict[str, Any]:
        own = {"method": self._method.value, "k": self._k.value, "features": self._count.value}
        return own | self._session.request.exploring

    def show_answer(self, found: Clusters) -> None:
        self.say(found.headline, found.notes)
        few = [name for name, count in found.samples.nunique().items() if 1 < count <= MOST_LEVELS]
        with self._wiring.muted():
            set_options(self._column, sorted(few, key=lambda name: name != CLASS))
        points, stability, consensus = self._cards
        points.draw(plots.cluster_map(found))
        stability.draw(plots.stability_curve(found))
        show(consensus.widget, found.consensus is not None)
        if found.consensus is not None:
            consensus.draw(plots.consensus_map(found))
        show(self._of_features, found.feature_clusters is not None)
        show(self._against, few)
        self._show_counts()

    def _show_counts(self) -> None:
        self._counts.value = (
            table_html(self.found.against(self._column.value)) if self._column.value else ""
        )

    def _use(self) -> None:
        session = self._session
        if self.is_stale:
            raise SettingsError("These clusters are of other data or settings. Find them again.")
        if session.clusters and not session.jobs.is_busy:
            made = f"{session.clusters.code}\ndata = found.as_classes()"
            session.use_clusters(Loaded(self.found.as_classes(), made_by=made))
