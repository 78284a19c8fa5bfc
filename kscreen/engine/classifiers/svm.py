"""A support vector machine with the RBF kernel, as scikit-learn's SVC(C=1, gamma=1/size).

All samples are fitted once, roughly, and each split starts from that solution. A step of the
solver mostly waits on its own results, so two splits are solved in turn, step by step. Asked for
single precision, a split stops once its calls, and the order of its test samples, are clear.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kscreen.common.arrays import Floats, Mask
from kscreen.engine.budget import Budget, gives_up, spend
from kscreen.engine.classifiers import smo
from kscreen.engine.classifiers.kernel import EXACT, SerialKernel
from kscreen.engine.classifiers.model import Classifier, Model
from kscreen.engine.classifiers.smo import Machine, Solution
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import LOG2_E, minimum
from kscreen.engine.lanes import Cells, absolute, full, largest, load, store
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.subsets import Subsets
from kscreen.errors import SettingsError

MOST_SAMPLES = 8_000  # The kernel matrix then takes 256 MB in each thread.
TOLERANCE = 1e-4  # a tenth of scikit-learn's
_ROUGH_TOLERANCE = 4e-2
# In tolerances. A decision is rarely off by one.
_CALL_MARGIN, _ORDER_MARGIN = 2.5, 1.5
_STEPS_A_SAMPLE = 1000


class _Task(NamedTuple):
    """A split that is being solved."""

    split: int
    tolerance: float
    steps_left: int
    raised: smo.Choice


class SvmKernel(SerialKernel):
    close_call = EXACT
    single_compares_across_splits = False

    def __init__(self, problem: Problem, size: int) -> None:
        if problem.n_samples > MOST_SAMPLES:
            raise SettingsError(f"The SVM takes at most {MOST_SAMPLES:,} samples.")
        super().__init__(problem, size)
        scaled = (problem.values.T * (LOG2_E / size) ** 0.5).astype(np.float32)
        padded = np.pad(scaled, ((0, 0), (0, -problem.n_samples % smo.WIDTH)))
        self._columns = np.ascontiguousarray(padded).reshape(len(padded), -1, smo.WIDTH)

    def _decide(self, subsets: Subsets, dtype: DTypeLike, budget: Budget, out: Cells) -> None:
        machine = Machine.of(self.problem.is_positive, self.size)
        work = machine, Solution.of(machine), Solution.of(machine), Solution.of(machine)
        loosest = _ROUGH_TOLERANCE if dtype is np.float32 else TOLERANCE
        _cross_validate(self._columns, self.problem.splits, subsets, budget, loosest, work, out)


@compiled
def _cross_validate(
    columns: NDArray[np.float32],
    splits: Splits,
    subsets: Subsets,
    budget: Budget,
    loosest: float,
    work: tuple[Machine, Solution, Solution, Solution],
    out: Cells,
) -> None:
    (machine, overall, first, second), n_splits = work, len(splits.middles)
    for subset in range(len(subsets)):
        for member in range(subsets.shape[1]):
            for cell in range(columns.shape[1]):
                store(machine.inputs[member], cell, load(columns[subsets[subset, member]], cell))
        _fit_all(machine, overall)
        decisions, spent = out[subset * len(splits.samples) :], full(out, 0.0)
        own, other = first, second
        task = _begin(machine, overall, own, splits, 0, loosest)
        other_task, n_begun = _begin(machine, overall, other, splits, 1, loosest), 2
        while task.split < n_splits:
            if other_task.split < n_splits:
                task, other_task, is_other = _solve_either(machine, own, task, other, other_task)
                if is_other:
                    own, task, other, other_task = other, other_task, own, task
            else:
                task = _solve(machine, own, task)
            enough = max(_write_decisions(own, splits, task.split, decisions), TOLERANCE)
            if task.tolerance > enough and task.steps_left > 0:
                tighter = max(0.8 * enough, task.tolerance / 4, TOLERANCE)
                task = _Task(task.split, tighter, task.steps_left, task.raised)
                continue
            spent = spend(spent, decisions, splits, task.split, budget)
            if gives_up(spent, decisions, splits, -1, budget):
                break
            task, n_begun = _begin(machine, overall, own, splits, n_begun, loosest), n_begun + 1
            if task.split >= n_splits:
                own, task, other, other_task = other, other_task, own, task


@inlined
def _fit_all(machine: Machine, solution: Solution) -> None:
    smo.reset(machine, solution)
    steps = _STEPS_A_SAMPLE * len(machine.labels)
    _solve(
        machine, solution, _Task(0, _ROUGH_TOLERANCE, steps, smo.best_to_raise(machine, solution))
    )


@inlined
def _begin(
    machine: Machine, overall: Solution, own: Solution, splits: Splits, split: int, tolerance: float
) -> _Task:
    if split < len(splits.middles):
        smo.copy(overall, own)
        smo.leave_out(machine, own, splits.samples[splits.bounds[split] : splits.bounds[split + 1]])
    steps = _STEPS_A_SAMPLE * len(machine.labels)
    return _Task(split, tolerance, steps, smo.best_to_raise(machine, own))


@inlined
def _stepped(machine: Machine, solution: Solution, task: _Task, lowered: int) -> _Task:
    raised = smo.step(machine, solution, task.raised, lowered)
    return _Task(task.split, task.tolerance, task.steps_left - 1, raised)


@inlined
def _solve(machine: Machine, solution: Solution, task: _Task) -> _Task:
    while True:
        lowered, gap = smo.best_to_lower(machine, solution, task.raised)
        if gap < task.tolerance or task.steps_left <= 0:
            return task
        task = _stepped(machine, solution, task, lowered)


@inlined
def _solve_either(
    machine: Machine, own: Solution, task: _Task, other: Solution, other_task: _Task
) -> tuple[_Task, _Task, bool]:
    """Step both until one is within its tolerance; say whether that is the other."""
    while True:
        lowered, gap = smo.best_to_lower(machine, own, task.raised)
        other_lowered, other_gap = smo.best_to_lower(machine, other, other_task.raised)
        is_other = other_gap < other_task.tolerance or other_task.steps_left <= 0
        if is_other or gap < task.tolerance or task.steps_left <= 0:
            return task, other_task, is_other
        task = _stepped(machine, own, task, lowered)
        other_task = _stepped(machine, other, other_task, other_lowered)


@inlined
def _write_decisions(solution: Solution, splits: Splits, split: int, decisions: Cells) -> float:
    """Return the tolerance that is enough for decisions as close as these."""
    start, middle, stop = splits.bounds[split], splits.middles[split], splits.bounds[split + 1]
    bias, enough = smo.bias(solution), full(decisions, np.inf)
    for slot in range(start, stop):
        decision = full(decisions, solution.outputs.flat[splits.samples[slot]] + bias)
        store(decisions, slot, decision)
        enough = minimum(enough, absolute(decision) * (1 / _CALL_MARGIN))
    for positive in range(start, middle):
        for negative in range(middle, stop):
            lead = load(decisions, positive) - load(decisions, negative)
            enough = minimum(enough, absolute(lead) * (1 / _ORDER_MARGIN))
    return largest(enough)


@dataclass(frozen=True, eq=False)
class SvmModel(Model):
    kind = "Svm"
    holds_samples = True

    samples: Floats
    weights: Floats
    intercept: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Mask, seed: int) -> "SvmModel":
        from sklearn.svm import SVC

        model = SVC(C=1, gamma=1 / values.shape[1], tol=1e-6).fit(values, is_positive)
        order = np.lexsort(model.support_vectors_.T)
        return cls(model.support_vectors_[order], model.dual_coef_[0, order], model.intercept_)

    def decide_one(self, sample: Floats) -> float:
        nearness = np.exp(-((self.samples - sample) ** 2).mean(axis=1))
        return float((nearness * self.weights).sum() + self.intercept[0])


CLASSIFIER = Classifier(
    "a support vector machine (RBF kernel, C = 1, gamma = 1 / panel size)",
    SvmModel,
    SvmModel.fit,
    SvmKernel,
)
