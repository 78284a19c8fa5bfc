"""Score every panel of the best-ranked features."""

from threading import Event

import numpy as np
import pandas as pd

from kscreen.dataset import Dataset
from kscreen.engine.kernels import CLASSIFIERS
from kscreen.engine.runner import Progress, Search, run
from kscreen.engine.tally import table_order
from kscreen.screening.result import Result
from kscreen.screening.study import Study
from kscreen.settings import Settings, checked


def screen(
    data: Dataset,
    positive: object,
    *,
    negative: object = None,
    top_x: int = Settings.top_x,
    size: int = Settings.size,
    classifier: str = Settings.classifier,
    metric: str = Settings.metric,
    cutoff: float = Settings.cutoff,
    folds: int = Settings.folds,
    seed: int = Settings.seed,
    keep: int = Settings.keep,
    workers: int | None = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Result:
    """Cross-validate every panel of `size` features among the `top_x` best ranked.

    The scores rank panels. They overstate accuracy in new samples, because the same samples
    chose the features and the best panels.

    Args:
        data: The measurements and labels.
        positive: The class to detect.
        negative: The class to tell it from; needed only with more than two classes.
        top_x: How many features to combine, by Student's t.
        size: Features in a panel.
        classifier: "elm" or "nb".
        metric: "acc" or "bacc".
        cutoff: The least score, from 0 to 1, that a panel must reach.
        folds: Stratified folds; fewer are used if a class is smaller.
        seed: Fixes the folds and the ELM's hidden layer.
        keep: The most panels to list. All that pass are counted.
        workers: Threads; by default one for each available core.
        progress: Called with the number of panels done and their total.
        cancel: Set it from another thread to stop. The result is then marked `partial`.
    """
    settings = Settings(top_x, size, classifier, metric, cutoff, folds, seed, keep)
    workers = None if workers is None else int(checked("workers", workers, is_whole=True))
    study = Study.of(data, positive, negative, settings)
    search = Search(study.kernel(settings.size), study.weights, settings.cutoff, settings.keep)
    tally = run(search, workers, progress, cancel)
    order = table_order(tally.subsets, tally.scores)
    return Result(
        study,
        members=tally.subsets.take(order, axis=0),
        scores=tally.scores[order],
        counts_by_step=tally.by_score,
        counts_by_rank=tally.by_feature,
        n_screened=tally.n_screened,
        n_planned=search.n_subsets,
        best_score=tally.best_score if tally.n_screened else np.nan,
    )


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, ahead of the first real screen."""
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 4)))
    data = Dataset(values, pd.Series(["a", "b"] * 4))
    for classifier in CLASSIFIERS:
        result = screen(data, "a", classifier=classifier, cutoff=0, workers=1)
        result.study.kernel(result.settings.size).decide(result.members)
