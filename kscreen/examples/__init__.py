"""The paper's two data sets. Their origin and licence are in data/NOTICE.md."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kscreen.common.words import some_of
from kscreen.errors import SettingsError

if TYPE_CHECKING:
    from kscreen.data.dataset import Dataset

_FOLDER = Path(__file__).parent / "data"
CLINICAL = _FOLDER / "all_clinical.csv"  # with `rfs_days` and `rfs_event`, for survival


class Example(NamedTuple):
    description: str
    positive: str
    labels: Path
    matrix: Path = _FOLDER / "all_matrix.csv.gz"


EXAMPLES = {
    "ALL1": Example("T-cell or B-cell leukaemia", "T", _FOLDER / "all1_labels.csv"),
    "ALL2": Example("relapse or no relapse", "relapse", _FOLDER / "all2_labels.csv"),
}


def example_named(name: str) -> Example:
    if str(name).upper() not in EXAMPLES:
        raise SettingsError(f"There is no example '{name}'. Choose from {some_of(EXAMPLES)}.")
    return EXAMPLES[name.upper()]


def example(name: str = "ALL1") -> "Dataset":
    """Load 12,625 probes of acute lymphoblastic leukaemia (Chiaretti et al. 2004).

    ALL1 has classes B (95 samples) and T (33); ALL2 has relapse (65) and no_relapse (35).

    Example:
        >>> ks.example("ALL2").classes
        {'relapse': 65, 'no_relapse': 35}
    """
    from kscreen import io  # The command line lists the examples without loading pandas.

    files = example_named(name)
    return io.join(
        io.read_matrix(files.matrix), io.read_labels(files.labels), name=name.upper()
    ).data
