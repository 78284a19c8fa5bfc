"""What a message tells the user to do, in the terms of the interface that shows it."""

from typing import Literal, NamedTuple


class Remedy(NamedTuple):
    python: str
    shell: str
    page: str


TAKE_AS_LOADED = Remedy(
    "set normalize=None and log2=False",
    "give --normalize none --no-log2",
    "click Use as loaded on the Data tab",
)
FILL_WITH_MEDIANS = Remedy(
    "set impute='median-or-low'",
    "give --impute median-or-low",
    "fill them with the median on the Data tab",
)
PART_THE_GROUPS = Remedy(
    "set groups=None", "give --groups none", "set Keep together by to None, under More"
)
LOCK_MARKERS_ONLY = Remedy(
    "lock it with markers_only=True", "lock it with --markers-only", "lock it on the markers alone"
)
GIVE_THE_TRAINING_SET = Remedy(
    "give the training data as training=",
    "give the training data as --training",
    "load the training data on the Data tab",
)
SAY_THE_LIST_IS_PRIOR = Remedy("give prior_list=True", "give --prior-list", "say so")
_ALL = [each for each in tuple(globals().values()) if isinstance(each, Remedy)]


def worded_for(interface: Literal["shell", "page"], message: str) -> str:
    """The library words its messages for Python."""
    for remedy in _ALL:
        message = message.replace(remedy.python, getattr(remedy, interface))
    return message
