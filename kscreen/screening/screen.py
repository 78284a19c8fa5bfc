"""Score every panel of the best-ranked features."""

import warnings
from threading import Event
from typing import Any

from kscreen.common.progress import Progress
from kscreen.data.dataset import Dataset
from kscreen.engine.execution.context import running_on
from kscreen.engine.execution.runner import run
from kscreen.screening.candidates import Candidates
from kscreen.screening.design import Design
from kscreen.screening.identity import CheckpointPath, as_begun, checkpoint_at
from kscreen.screening.origin import Origin
from kscreen.screening.plan import Plan
from kscreen.screening.procedure import prepare_all, rank
from kscreen.screening.result import Result
from kscreen.screening.timing import Workload, require_in_time
from kscreen.settings import OPTIONS, with_options


@with_options(*OPTIONS)
def screen(
    data: Dataset,
    positive: object,
    *,
    negative: object = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
    client: Any = None,
    checkpoint: CheckpointPath = None,
    **options: Any,
) -> Result:
    """Cross-validate every panel of `size` features among the `top_x` best ranked.

    The scores rank panels. They overstate accuracy in new samples, because the same samples
    chose the features and the best panels. `analyze` adds the verdict.

    Args:
        data: The measurements and labels.
        positive: The class to detect.
        negative: With over two classes: the one to tell it from, or "others" for all of them.
        progress: Called with the number of panels done and their total.
        cancel: Set it from another thread to stop, as Ctrl-C does. The result is then `partial`.
        client: A Dask client, or the address of a scheduler, to send the data and the work to.
        checkpoint: A file that keeps what is done. The same call goes on from it.

    Example:
        >>> ks.screen(ks.example("ALL1"), "T", top_x=20).n_screened
        1140
    """
    data, settings = as_begun(data, options, checkpoint)
    design = Design.of(data, positive, negative, settings)
    candidates = rank(design, design.samples, prepare_all(design))
    with running_on(client, checkpoint_at(checkpoint, data, design)):
        require_in_time(candidates, Workload())
        return search_all(Origin.of(data, design, candidates), candidates, progress, cancel)


def search_all(
    origin: Origin, candidates: Candidates, progress: Progress | None, cancel: Event | None
) -> Result:
    """The procedure's search, on every worker, and listing the panels that pass."""
    plan, stop = Plan(candidates), cancel or Event()
    n_done, total = 0, sum(map(plan.n_panels, plan.sizes))

    def report(n_more: int) -> None:
        if progress:
            progress(n_done + n_more, total)

    def on_size(n_screened: int, n_planned: int) -> None:
        nonlocal n_done, total
        n_done, total = n_done + n_screened, total - n_planned + n_screened
        report(0)

    found = plan.run(lambda search: run(search, plan.settings.workers, report, stop), on_size)
    result = Result(origin, candidates, *found)
    if result.partial and cancel is None:
        warnings.warn(result.notes[0], stacklevel=3)
    return result
