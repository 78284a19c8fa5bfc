"""The verdict in plain words."""

import numpy as np
import pandas as pd

from kscreen.common.words import counted, listed, some_of
from kscreen.data.symbols import brief, briefs
from kscreen.outcomes.folds import FEWEST_UNITS
from kscreen.outcomes.intervals import LEVEL
from kscreen.outcomes.verdict import CONFOUNDED, NO_EVIDENCE, SIGNAL, Verdict
from kscreen.sampling.quality import grave_faults
from kscreen.screening.design import Design
from kscreen.settings import Settings
from kscreen.validation.outer import CrossValidation
from kscreen.validation.permutation import is_tested_by_auc


def gaps_of(design: Design) -> dict[str, tuple[int, int]]:
    """Return how many positive and negative samples lack each included column that has gaps."""
    is_gap, is_positive = np.isnan(design.samples.columns), design.samples.outcome.is_positive
    return {
        column.name: (int(own[is_positive].sum()), int(own[~is_positive].sum()))
        for column, own in zip(design.columns, is_gap.T, strict=True)
        if own.any()
    }


def sentence(verdict: Verdict, nested: CrossValidation) -> str:
    settings = nested.design.settings
    (low, high) = verdict.interval
    p = f"p = {verdict.p_value:.2g}"
    gaps = gaps_of(nested.design)
    known = [
        brief(name) + (" where it is known" if name in gaps else "") for name in settings.include
    ]
    beyond = " and ".join([*known, *([settings.batch] if settings.batch else [])])
    beyond = f" beyond {beyond}" if beyond else ""
    expected = f"{settings.measure.phrase} of about {verdict.nested_score:.2f}"
    if settings.specificity:
        expected += f" at a specificity of {nested.performance.specificity.estimate:.2f}"
    expected += " in new samples" + (" of the same batches" if settings.batch else "")
    expected += (
        f" (95% interval {low:.2f} to {high:.2f}; guessing gives {verdict.score_by_guessing:.2f})"
    )
    if not np.isnan(verdict.across_batches):
        expected = f"{verdict.across_batches:.2f} in a new batch, and {expected}"
    differing = listed(verdict.confounders)
    if verdict.kind == CONFOUNDED:
        return (
            f"Confounded: the classes differ in {differing}, and no signal is shown beyond that "
            f"({p}). The panels may only be detecting that, so do not count on {expected}."
        )
    leads = {SIGNAL: f"Evidence of signal{beyond}", NO_EVIDENCE: f"No evidence of signal{beyond}"}
    lead = f"{leads.get(verdict.kind, 'Too few samples to tell')} ({p})"
    if differing and verdict.signal:
        lead += f", beyond the classes' difference in {differing}"
    elif differing:
        lead += f", although the classes differ in {differing}"
    if verdict.signal and verdict.beats_guessing:
        return f"{lead}: expect {expected}."
    if verdict.signal:
        return f"{lead}, but the best panel is not shown to beat guessing: expect {expected}."
    if verdict.kind == NO_EVIDENCE:
        return f"{lead}: shuffled labels can give panels this good. Expect {expected}."
    return f"{lead}: the estimate is {expected}."


def about_the_estimate(
    verdict: Verdict, nested: CrossValidation, rival: tuple[str, ...]
) -> list[str]:
    """`rival` is the best panel of the levelled samples, if none of the winner is left there."""
    design, notes = nested.design, []
    if verdict.signal and rival:
        notes.append(
            "The winner itself may be detecting that difference. With it taken out, the best panel "
            f"is {' + '.join(briefs(rival))}."
        )
    is_by_accuracy = design.settings.measure.favours_larger_class and is_tested_by_auc(design)
    if verdict.signal and not verdict.beats_guessing and is_by_accuracy:
        auc, low, high = nested.performance.auc
        notes.append(
            "With classes this unequal, accuracy favours the larger. The AUC does not: expect "
            f"about {auc:.2f} (95% interval {low:.2f} to {high:.2f})."
        )
    return notes


def about_flags(flags: pd.Series) -> list[str]:
    if not (count := int((flags != "").sum())):
        return []
    grave = f" They include: {listed(faults)}." if (faults := grave_faults(flags)) else ""
    return [
        f"The check of sample quality flags {counted(count, 'sample')}, which stayed in.{grave}"
    ]


def details(
    verdict: Verdict, nested: CrossValidation, by_batch: CrossValidation | None, first_p: float
) -> list[str]:
    settings = nested.design.settings
    winner = " + ".join(briefs(verdict.winner))
    others = "do not inherit it" if verdict.signal else "have no estimate, and no more evidence"
    notes = [
        f"This covers these settings and their winner, {winner}. Other rows, "
        f"substitutes and reduced panels {others}."
    ]
    best = [score for score in verdict.shuffled_best if not np.isnan(score)]
    typical = f", whose best screening score was typically {np.median(best):.2f}" if best else ""
    notes.append(
        f"Every step was redone in {len(nested.splits)} outer folds, and on "
        f"{counted(verdict.n_shuffles, 'shuffle')} of the labels{typical}."
    )
    if is_tested_by_auc(nested.design):
        notes.append("The classes are unequal, so the test went by AUC.")
    if verdict.confounders and first_p <= LEVEL:
        notes.append(
            f"The expected score includes whatever {listed(verdict.confounders)} may add."
            + (
                f" Without allowing for that, p would be {first_p:.2g}."
                if first_p < verdict.p_value
                else ""
            )
        )
    if settings.groups:
        n_units = nested.design.samples.units.max() + 1
        notes.append(
            f"Samples with the same {settings.group_title} stayed together: "
            f"{counted(n_units, 'group')}."
        )
    if included := " and ".join(map(brief, settings.include)):
        notes.append(f"The expected score includes what {included} would give alone.")
    notes += nested.about_guesses
    if by_batch and not np.isnan(verdict.across_batches):
        notes.append(
            f"Leaving out one {settings.batch} at a time ({len(by_batch.splits)} could be) gives "
            f"{verdict.across_batches:.2f}."
        )
    elif settings.batch:
        notes.append(
            f"Leaving out one {settings.batch} at a time leaves too few of a class to score."
        )
    return notes


def warnings(verdict: Verdict, design: Design, columns: pd.DataFrame) -> tuple[str, ...]:
    outcome = design.samples.outcome
    notes, confounded = [], columns["association"][columns["confounded"]]
    for name, (n_positive, n_negative) in gaps_of(design).items():
        notes.append(
            f"{name} is missing for {n_positive:,} {outcome.positive} and {n_negative:,} "
            f"{outcome.negative} samples. The test allows for its being missing, but cannot for "
            "the unknown values; panels get the median."
        )
    if verdict.likely_groups:
        notes.append(
            f"Column {some_of([verdict.likely_groups])} looks like repeated subjects or families. "
            "If it is, this verdict is too hopeful until you keep them together, as groups."
        )
    if len(wholly := confounded.index[confounded > 0.999]):
        notes.append(
            f"The class can be read from {some_of(wholly)}. That is harmless if it only restates "
            "the class. If it is a batch or a site, the markers may be detecting it instead."
        )
    if len(partly := confounded.index[confounded <= 0.999]):
        notes.append(
            f"The classes also differ in {some_of(partly)}, which a panel may be detecting. To "
            "test beyond a column, name it as the batch or, if it holds numbers, include it."
        )
    return tuple(notes)


def about_the_list(prior_list: bool | None) -> str:
    if prior_list is None:
        return (
            "No verdict yet: were the features that you listed chosen without these samples' "
            "labels, for example from another study? Only then can they be tested."
        )
    return (
        "No verdict: features that were picked using these labels cannot be tested on them. Let "
        "kscreen rank the features, or validate the panel on new samples."
    )


def too_few_to_test(design: Design, fewest: int) -> str:
    unit = "sample" if design.samples.subjects is None else "group"
    return (
        f"Too few samples to tell: one class has {counted(fewest, unit)}, and an estimate for "
        f"new samples needs {FEWEST_UNITS}."
    )


def cannot_shuffle(settings: Settings) -> str:
    names = *settings.include, settings.batch, settings.groups and settings.group_title
    fixed = [brief(name) for name in names if name]
    return (
        f"Too few samples to tell: those with the same {' and '.join(fixed)} nearly always have "
        "the same class, which leaves nothing for the markers to explain."
    )


def about_tries(n_tried: int, verdict: Verdict) -> str:
    if n_tried < 2:
        return "This is the first setting tried on these data." if n_tried else ""
    tries = (
        f"You have tried {n_tried} settings on these data, each another chance of a false alarm."
    )
    corrected = f" Corrected for that, p is up to {min(1, n_tried * verdict.p_value):.2g}."
    return tries + corrected * verdict.signal
