"""Walks along each feature's samples in ascending order."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.preprocess.blocks import Block
from kscreen.ranking.task import Task

Counts = NDArray[np.int64]


def scan(task: Task, kernel: Callable[..., None], n_results: int, *more: Any) -> Floats:
    """Return results x features, from a kernel that is also lent a counter for each class."""
    counts = task.counts

    def work(block: Block) -> Floats:
        found = np.zeros((block.width, n_results))
        kernel(block.ascending, task.labels, counts, np.zeros_like(counts), found, *more)
        return found.T

    return task.collect(work)
