"""Functions that LLVM has no fast vector instruction for."""

import math

from kscreen.engine.jit import inlined
from kscreen.engine.lanes import Lanes, exp2_rint, rint, rounded, where

LOG2_E = 1 / math.log(2)
TANH_SCALE = 2 * LOG2_E
_SATURATED = 60.0

# The [5/5] Padé approximant of 2**r is (even + odd) / (even - odd); `odd` is made monic.
_EVEN_0, _ODD_1, _EVEN_2, _ODD_3, _EVEN_4 = (
    coefficient * math.log(2) ** (power - 5)
    for power, coefficient in enumerate((30240, 15120, 3360, 420, 30))
)


@inlined
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@inlined
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return where(b > a, a, b)


@inlined
def _times(a: Lanes, b: Lanes, may_fuse: bool) -> Lanes:
    return a * b if may_fuse else rounded(a * b)


@inlined
def _exp2_as_fraction(t: Lanes, may_fuse: bool) -> tuple[Lanes, Lanes]:
    t = minimum(maximum(t, -_SATURATED), _SATURATED)
    r = t - rint(t)
    square = _times(r, r, may_fuse)
    even = _times(_times(_EVEN_4, square, may_fuse) + _EVEN_2, square, may_fuse) + _EVEN_0
    odd = _times(r, _times(square + _ODD_3, square, may_fuse) + _ODD_1, may_fuse)
    return (even + odd) * exp2_rint(t), even - odd


@inlined
def exp2(t: Lanes) -> Lanes:
    """Return 2**t, for t clipped to ±60, to the same last bit on every processor."""
    above, below = _exp2_as_fraction(t, False)
    return above / below


@inlined
def scaled_tanh(t: Lanes) -> Lanes:
    """Return tanh(t / TANH_SCALE) = (2**t - 1) / (2**t + 1), to 1e-15, with one division."""
    above, below = _exp2_as_fraction(t, True)
    return (above - below) / (above + below)


@inlined
def scaled_sigmoid(t: Lanes) -> Lanes:
    """Return 1 / (1 + 2**-t)."""
    above, below = _exp2_as_fraction(t, True)
    return above / (above + below)
