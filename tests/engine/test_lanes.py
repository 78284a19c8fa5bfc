import numba
import numpy as np
import pytest

from kscreen.engine import lanes
from kscreen.engine.lane_math import TANH_SCALE, maximum, scaled_tanh


def every_operation(cells, values, indices, out):
    a, b, strip = lanes.load(cells, 0), lanes.load(cells, 1), lanes.load_strip(cells, 2)
    lanes.store(out, 0, (a + b) * 3 - 1.0 / b)
    lanes.store(out, 1, lanes.where(a > b, lanes.log(lanes.absolute(a)), 2.0))
    lanes.store(out, 2, maximum(a, lanes.full(cells, 0.25)) + lanes.gather(values, indices, 1))
    lanes.store(out, 3, lanes.rint(a) * lanes.exp2_rint(b))
    lanes.store(out, 4, strip * a + lanes.full_strip(cells, 1.5))
    lanes.store(out, 8, lanes.add_cells(strip) + lanes.sqrt(lanes.load_from(values, 3)))
    lanes.store(out, 9, lanes.full(cells, lanes.largest(lanes.rounded(strip * strip))))
    lanes.store(out, 10, lanes.full(cells, lanes.any_lane(a > 99.0) + 2 * lanes.any_lane(a > b)))


@numba.njit
def tanh_in_place(cells):
    for index in range(len(cells)):
        lanes.store(cells, index, scaled_tanh(lanes.load(cells, index) * TANH_SCALE))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_compiled_operations_mean_what_their_numpy_bodies_say(dtype):
    random = np.random.default_rng(0)
    cells, plain, compiled = (lanes.allocate(11, dtype) for _ in range(3))
    cells[:] = 5 * random.normal(size=cells.shape)
    arguments = cells, random.random(29).astype(dtype), random.integers(9, size=64, dtype=np.int32)
    every_operation(*arguments, plain)
    numba.njit(every_operation)(*arguments, compiled)
    np.testing.assert_allclose(compiled, plain, rtol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 4e-7), (np.float64, 1e-15)])
def test_tanh_is_accurate_everywhere(dtype, error):
    cells = lanes.allocate(5000, dtype)
    cells.flat = np.linspace(-25, 25, cells.size)
    cells.flat[:4] = -1e30, 1e30, 0, 5600
    expected = np.tanh(cells.astype(np.float64))
    tanh_in_place(cells)
    np.testing.assert_allclose(cells, expected, rtol=0, atol=error)
