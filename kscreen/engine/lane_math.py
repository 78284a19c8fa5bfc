"""Functions that LLVM has no fast vector instruction for."""

import math

from kscreen.engine.jit import inlined
from kscreen.engine.lanes import Lanes, exp2_rint, rint, where

TANH_SCALE = 2 / math.log(2)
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
def scaled_tanh(t: Lanes) -> Lanes:
    """Return tanh(t / TANH_SCALE) = (2**t - 1) / (2**t + 1), to 1e-15, with one division."""
    t = minimum(maximum(t, -_SATURATED), _SATURATED)
    r = t - rint(t)
    square = r * r
    even = (_EVEN_4 * square + _EVEN_2) * square + _EVEN_0
    odd = r * ((square + _ODD_3) * square + _ODD_1)
    above, below = (even + odd) * exp2_rint(t), even - odd
    return (above - below) / (above + below)
