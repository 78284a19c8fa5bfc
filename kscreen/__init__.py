"""Find every small biomarker panel that separates two classes.

>>> import kscreen as ks
>>> result = ks.screen(ks.example("ALL1"), positive="T")
>>> result.n_passed
120
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kscreen.errors import KscreenError

if TYPE_CHECKING:
    from kscreen.app.dashboard import dashboard
    from kscreen.dataset import Dataset
    from kscreen.examples import example
    from kscreen.io import load
    from kscreen.preprocess.preprocessor import Preprocessor
    from kscreen.ranking.comparison import compare_rankers
    from kscreen.ranking.noise import noise_floor
    from kscreen.ranking.power import power
    from kscreen.ranking.table import rank
    from kscreen.screening.reduce import reduce
    from kscreen.screening.screen import estimate, screen

__version__ = "0.1.0"
__all__ = [
    "Dataset",
    "KscreenError",
    "Preprocessor",
    "compare_rankers",
    "dashboard",
    "estimate",
    "example",
    "load",
    "noise_floor",
    "power",
    "rank",
    "reduce",
    "screen",
]

# Names are imported on first use, so that `import kscreen` loads no heavy library.
_HOMES = {
    "Dataset": "kscreen.dataset",
    "Preprocessor": "kscreen.preprocess.preprocessor",
    "compare_rankers": "kscreen.ranking.comparison",
    "dashboard": "kscreen.app.dashboard",
    "estimate": "kscreen.screening.screen",
    "example": "kscreen.examples",
    "load": "kscreen.io",
    "noise_floor": "kscreen.ranking.noise",
    "power": "kscreen.ranking.power",
    "rank": "kscreen.ranking.table",
    "reduce": "kscreen.screening.reduce",
    "screen": "kscreen.screening.screen",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kscreen' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
