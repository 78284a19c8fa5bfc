"""Fills numba's cache while the browser starts, so that the first click need not wait."""

import os

from kscreen.engine.kernels import CLASSIFIERS

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    from kscreen.ranking.methods import RANKERS
    from kscreen.screening.warming import warm_up

    warm_up(CLASSIFIERS, RANKERS)
