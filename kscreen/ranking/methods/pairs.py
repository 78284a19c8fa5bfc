"""The pair score of Bø and Jonassen (2002). A feature scores as its best pair does.

The score is Student's t of the samples once they are projected on the pair's diagonal linear
discriminant. With the features' own t values s and t, and their correlation r within classes,
that is (s² + t²) / sqrt(s² + t² + 2 r s t), so all pairs take one matrix product. The product
is in single precision and only finds the partner; the score is then worked out in double.
"""

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Places
from kscreen.engine.jit import compiled
from kscreen.preprocess.blocks import Block, block_width
from kscreen.ranking.methods.moments import Moments, ratio
from kscreen.ranking.task import Scores, Task

Singles = NDArray[np.float32]
MOST_PAIRS = 400_000_000
_MOST_ANCHOR_CELLS = 2**25
_TILE = 512
_LARGEST_T = 1e6
_ROUNDING = np.float32(1e-6)


def pairs(task: Task) -> Scores:
    moments = Moments.of(task)
    t = moments.t(moments.within / moments.freedom).clip(-_LARGEST_T, _LARGEST_T)
    n_features, n_samples = len(t), len(task.labels)

    def residuals(places: Places, values: Floats | None = None) -> Floats:
        """Return samples x features whose dot products are r s t."""
        values = task.features.columns(places) if values is None else values
        lengths = np.sqrt(moments.within[places])
        weights = np.divide(t[places], lengths, out=np.zeros(len(places)), where=lengths > 0)
        return np.asarray((values - moments.means[:, places][task.labels]) * weights)

    n_anchors = min(n_features, MOST_PAIRS // n_features, _MOST_ANCHOR_CELLS // n_samples)
    anchors = np.sort(np.argsort(-np.abs(t), kind="stable")[:n_anchors])
    step = block_width(n_samples)
    anchored = np.empty((n_anchors, n_samples), np.float32)
    for start in range(0, n_anchors, step):
        anchored[start : start + step] = residuals(anchors[start : start + step]).T
    search = _Search(t, anchors, anchored)
    for block in task.features.map(lambda block: block):
        search.meet(block, residuals(search.places_of(block), block.values).astype(np.float32))

    partners, products = search.partners, np.empty(n_features)
    for places in np.array_split(np.arange(n_features), -(-n_features // step)):
        products[places] = (residuals(places) * residuals(partners[places])).sum(axis=0)
    both = t**2 + t[partners] ** 2
    score = ratio(both, np.sqrt((both + 2 * products).clip(0)))
    note = f"Each pair that was tried holds one of the {n_anchors:,} best single features."
    return Scores(score, score, partners=partners, notes=(note,) if n_anchors < n_features else ())


class _Search:
    def __init__(self, t: Floats, anchors: Places, anchored: Singles) -> None:
        self._squares, self._anchors, self._anchored = (t**2).astype(np.float32), anchors, anchored
        self._best, self._n_met = np.full(len(t), -1, np.float32), 0
        self.partners = np.arange(len(t))

    def places_of(self, block: Block) -> Places:
        return np.arange(self._n_met, self._n_met + block.width)

    def meet(self, block: Block, residuals: Singles) -> None:
        """Pair a block with the anchors. If all features are anchors, later ones come to it."""
        first, self._n_met = self._n_met, self._n_met + block.width
        n_anchors = self._n_met if len(self._anchors) == len(self._best) else len(self._anchors)
        for start in range(0, n_anchors, _TILE):
            tile = slice(start, min(start + _TILE, n_anchors))
            products = self._anchored[tile] @ residuals
            _keep_best(
                products, self._anchors[tile], first, self._squares, self._best, self.partners
            )


@compiled
def _keep_best(
    products: Singles,
    anchors: Places,
    first: int,
    squares: Singles,
    best: Singles,
    partners: Places,
) -> None:
    own_squares, own_best = squares[first:], best[first:]
    for row in range(len(anchors)):
        anchor, scores, n_better = anchors[row], products[row], 0
        square, record = squares[anchor], best[anchor]
        for at in range(len(scores)):
            both = square + own_squares[at]
            spread = max(both + scores[at] + scores[at], _ROUNDING * both)
            scores[at] = both * both / (spread + np.float32(1e-30))
            n_better += (scores[at] > own_best[at]) | (scores[at] > record)
        for at in range(len(scores) if n_better else 0):  # rare, once good partners are known
            if first + at != anchor:
                if scores[at] > own_best[at]:
                    own_best[at], partners[first + at] = scores[at], anchor
                if scores[at] > best[anchor]:
                    best[anchor], partners[anchor] = scores[at], first + at
