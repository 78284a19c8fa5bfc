"""The whole procedure as a scikit-learn estimator."""

from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.data.dataset import Dataset
from kscreen.learners.base import Training, TwoClasses
from kscreen.screening.design import Design
from kscreen.settings import Settings
from kscreen.validation.procedure import learn

_GROUP = "group of the sample"


class PanelClassifier(TwoClasses):
    """Preprocess, rank, screen every panel, and keep the winner. The second class is the positive.

    The parameters are those of `kscreen.screen`. Features are named as in a DataFrame, or else
    x0, x1 and so on. With fewer features than `size`, the panel holds them all.

    Attributes:
        panel_: The names of the winner's members.
        support_: Their columns in X.

    Example:
        >>> data = ks.example("ALL1")
        >>> len(ks.PanelClassifier(size=2).fit(data.values, data.samples["Class"]).panel_)
        2
    """

    def __init__(
        self,
        *,
        top_x: Any = Settings.top_x,
        size: Any = Settings.size,
        classifier: Any = Settings.classifier,
        metric: str = Settings.metric,
        specificity: float | None = Settings.specificity,
        folds: Any = Settings.folds,
        repeats: int = Settings.repeats,
        seed: int = Settings.seed,
        ranker: Any = Settings.ranker,
        min_fold_change: float = Settings.min_fold_change,
        normalize: str | None = Settings.normalize,
        log2: Any = Settings.log2,
        impute: str = Settings.impute,
        max_missing: float = Settings.max_missing,
        min_present: float = Settings.min_present,
        min_count: Any = Settings.min_count,
        min_sd: float = Settings.min_sd,
        scale: str = Settings.scale,
        candidates: Any = Settings.candidates,
        include: Any = Settings.include,
        exclude: Any = Settings.exclude,
        one_per: Any = Settings.one_per,
        search: str = Settings.search,
        beam_width: int = Settings.beam_width,
        workers: int | None = Settings.workers,
        device: str = Settings.device,
    ) -> None:
        self._keep(locals())

    def _fit(self, training: Training) -> None:
        X, groups = training.values, training.subjects
        # Equally long, so that sorting them keeps their order.
        index = pd.Index([f"s{at:09}" for at in range(len(X))])
        samples = pd.DataFrame(
            {"Class": training.is_positive.astype(int)}
            | ({} if groups is None else {_GROUP: groups}),
            index,
        )
        data = Dataset(pd.DataFrame(X, index, self.names_, copy=False), samples, copy=False)
        options = self.get_params(deep=False) | {"groups": None if groups is None else _GROUP}
        sizes = Settings(size=options["size"]).sizes
        options["size"] = min(sizes[0], X.shape[1]), min(sizes[-1], X.shape[1])
        design = Design.of(data, "1", "0", Settings.of(options))
        self._fitted = learn(design, design.samples, Event()).panel
        assert self._fitted
        self.support_, self.panel_ = self._fitted.members, design.names_of(self._fitted.members)

    def _decide(self, values: Floats) -> Floats:
        assert self._fitted
        return self._fitted.score(values, np.arange(len(values)), np.empty((len(values), 0)))
