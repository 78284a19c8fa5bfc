"""The whole procedure as a scikit-learn estimator."""

from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.common.words import some_of
from kscreen.comparing.estimators import BinaryClassifier, Training
from kscreen.data.dataset import Dataset
from kscreen.screening.design import Design
from kscreen.screening.procedure import learn
from kscreen.settings import OF_THE_VERDICT, OPTIONS, Settings, with_options

_GROUP = "group of the sample"
# The others are about the table, the verdict, or sample columns, which X has none of.
_PARAMETERS = [
    name
    for name in OPTIONS
    if name not in (*OF_THE_VERDICT, "cutoff", "keep", "time_limit", "early_stopping")
    and name not in ("groups", "holdout", "prior_list")
]


class PanelClassifier(BinaryClassifier):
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

    kind = "panel"

    @with_options(*_PARAMETERS)
    def __init__(self, **options: Any) -> None:
        if unknown := [name for name in options if name not in _PARAMETERS]:
            raise TypeError(f"PanelClassifier has no parameter {some_of(unknown)}.")
        self._keep({name: getattr(Settings, name) for name in _PARAMETERS} | options)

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
        self._fitted = learn(design, design.samples)[1]
        self.support_, self.panel_ = self._fitted.members, design.names_of(self._fitted.members)

    def _decide(self, values: Floats) -> Floats:
        return self._fitted.score(values, np.arange(len(values)), np.empty((len(values), 0)))
