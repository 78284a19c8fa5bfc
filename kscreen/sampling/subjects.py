"""Which samples are of one subject."""

import numpy as np

from kscreen.common.arrays import Places
from kscreen.common.remedies import PART_THE_GROUPS
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import codes_of, named_column
from kscreen.sampling.copies import copies_among
from kscreen.sampling.likeness import joined
from kscreen.sampling.titles import subject_columns
from kscreen.settings import AUTO


def subjects_of(
    data: Dataset, rows: Places, groups: str | None, notes: list[str]
) -> tuple[Places | None, str | None]:
    """Number the subjects of some samples, or return None if each stands alone.

    Also return the plainest value of `groups` that gives those numbers.
    """
    table = data.samples.take(rows)
    if groups != AUTO:
        return codes_of(named_column(table, groups), notes) if groups else None, groups
    columns = {title: codes_of(table[title], []) for title in subject_columns(data.samples)}
    columns = {title: codes for title, codes in columns.items() if _has_repeats(codes)}
    copies = copies_among(data, rows)
    subjects = _merged([copies, *columns.values()])
    if not _has_repeats(subjects):
        return None, None
    alone = next((title for title, codes in columns.items() if (codes == subjects).all()), None)
    reasons = [f"the same {some_of([alone] if alone else columns)}"] if columns else []
    if not alone and _has_repeats(copies):
        reasons.append("nearly the same values")
    notes.append(
        f"Samples with {' or '.join(reasons)} were kept together, as "
        f"{counted(subjects.max() + 1, 'subject')}; if they are independent, "
        f"{PART_THE_GROUPS.python}."
    )
    return subjects, alone or AUTO


def _has_repeats(codes: Places) -> bool:
    return bool(codes.max() + 1 < len(codes))


def _merged(groupings: list[Places]) -> Places:
    every = np.arange(len(groupings[0]))
    firsts = [np.unique(codes, return_index=True)[1][codes] for codes in groupings]
    return joined(len(every), np.tile(every, len(groupings)), np.concatenate(firsts))
