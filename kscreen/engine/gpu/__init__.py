"""The same kernels on an NVIDIA GPU. Only this file can be imported without numba-cuda."""

from importlib.util import find_spec

from kscreen.common.words import some_of
from kscreen.engine.classifiers import CLASSIFIERS, classifier_for
from kscreen.engine.execution.context import current
from kscreen.errors import SettingsError


def classifiers_on(device: str) -> list[str]:
    return [name for name in CLASSIFIERS if device in classifier_for(name).devices]


def require_device(device: str, classifier: object = None) -> None:
    if device == "cpu":
        return
    if classifier is not None and device not in classifier_for(classifier).devices:
        raise SettingsError(
            f"The classifier '{classifier}' does not run on a GPU. Use one of "
            f"{some_of(classifiers_on(device))}, or the device 'cpu'."
        )
    if current.get().cluster:
        raise SettingsError("A run takes either a GPU or a cluster, not both.")
    if not find_spec("numba_cuda"):
        raise SettingsError('A GPU needs numba-cuda: python -m pip install "kscreen[cuda]".')
    from numba import cuda

    if not cuda.is_available():
        raise SettingsError(
            "No NVIDIA GPU with a working driver was found; nvidia-smi should list one. Use the "
            "device 'cpu'."
        )
