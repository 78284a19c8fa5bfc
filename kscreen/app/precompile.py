"""Fills numba's cache while the user looks around, so that no click need wait for the compiler."""

import os
import time

_OPENING_SECONDS = 3  # The first page needs the cores more.

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    time.sleep(_OPENING_SECONDS)
    from kscreen.engine.classifiers import CLASSIFIERS
    from kscreen.ranking.methods import RANKERS
    from kscreen.screening.warming import warm_up

    warm_up(CLASSIFIERS, RANKERS)
