"""Teaches numba the vector types and instructions behind `lanes`."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from kscreen.engine.jit import CELL_BYTES, Function

STRIP = 4
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_ELEMENTS = {
    types.float32: ir.FloatType(),
    types.float64: ir.DoubleType(),
    types.int8: ir.IntType(8),
    types.int16: ir.IntType(16),
}
# Products may fuse into sums. Nothing is reordered, so a lane never depends on its neighbours.
_FLAGS = ("contract",)


class Vector(types.Type):
    """`count` numbers of one dtype, or the truth values that comparing them gives."""

    def __init__(self, dtype: Any, count: int, is_mask: bool = False) -> None:
        self.dtype, self.count = dtype, count
        self.llvm = ir.VectorType(ir.IntType(1) if is_mask else _ELEMENTS[dtype], count)
        super().__init__(name=f"{'Mask' if is_mask else 'Lanes'}{count}x{dtype}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def cell_of(array: Any, *_: Any) -> Vector:
    return Vector(array.dtype, 8 * CELL_BYTES // array.dtype.bitwidth)


def strip_of(array: Any, *_: Any) -> Vector:
    return Vector(array.dtype, STRIP * cell_of(array).count)


def nothing(*_: Any) -> Any:
    return types.none


def truth(*_: Any) -> Any:
    return types.boolean


def number_of(vector: Vector, *_: Any) -> Any:
    return vector.dtype


def widest(*arguments: Any) -> Vector | None:
    vectors = [argument for argument in arguments if isinstance(argument, Vector)]
    return Vector(vectors[0].dtype, max(v.count for v in vectors)) if vectors else None


def _mask_of(*arguments: Any) -> Vector | None:
    compared = widest(*arguments)
    return compared and Vector(compared.dtype, compared.count, is_mask=True)


class Call:
    """One call that is being turned into instructions."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type

    def lanes(self, position: int) -> Any:
        """Return an argument, repeated to the width of the result."""
        value, kind, count = self.values[position], self.types[position], self.result.count
        if not isinstance(kind, Vector):
            number = self.context.cast(self.builder, value, kind, self.result.dtype)
            single = ir.VectorType(number.type, 1)(None)
            value = self.builder.insert_element(single, number, _INT32(0))
        if value.type.count == count:
            return value
        pattern = ir.VectorType(_INT32, count)([i % value.type.count for i in range(count)])
        return self.builder.shuffle_vector(value, value, pattern)

    def index(self, position: int) -> Any:
        value, kind = self.values[position], self.types[position]
        return self.context.cast(self.builder, value, kind, types.int64)

    def cell_offset(self, position: int) -> Any:
        """Return where a numbered cell starts, in elements of the first argument."""
        width = _INT64(cell_of(self.types[0]).count)
        return self.builder.mul(self.index(position), width, flags=["nsw"])

    def address(self, position: int, offset: Any) -> Any:
        kind = self.types[position]
        if kind.layout != "C":
            raise TypeError("Lanes need C-contiguous arrays.")
        array = self.context.make_array(kind)(self.context, self.builder, self.values[position])
        return self.builder.gep(array.data, [offset], inbounds=True)

    def cell_address(self, vector: Vector) -> Any:
        return self.builder.bitcast(self.address(0, self.cell_offset(1)), vector.llvm.as_pointer())


Emitter = Callable[[Call], Any]


def _register(function: Any, emit: Emitter, returns: Any, *patterns: tuple[Any, ...]) -> None:
    def typer(a: Any, b: Any = None, c: Any = None) -> Any:
        return returns(a, b, c)

    type_callable(function)(lambda context: typer)
    for pattern in patterns:
        lower_builtin(function, *pattern)(lambda *call: emit(Call(*call)))


def lowered(emit: Emitter, returns: Any = widest) -> Callable[[Function], Function]:
    """Compile calls of a function with `emit`; `returns` gives its type from its arguments'."""

    def register(function: Function) -> Function:
        _register(function, emit, returns, (types.VarArg(types.Any),))
        return function

    return register


def load(call: Call) -> Any:
    return call.builder.load(call.cell_address(call.result), align=1)


def load_from(call: Call) -> Any:
    address = call.builder.bitcast(call.address(0, call.index(1)), call.result.llvm.as_pointer())
    return call.builder.load(address, align=1)


def store(call: Call) -> Any:
    call.builder.store(call.values[2], call.cell_address(call.types[2]), align=1)
    return call.context.get_dummy_value()


def gather(call: Call) -> Any:
    builder, vector, first = call.builder, call.result.llvm(None), call.cell_offset(2)
    for lane in range(call.result.count):
        index = builder.load(call.address(1, builder.add(first, _INT64(lane))))
        vector = builder.insert_element(vector, builder.load(call.address(0, index)), _INT32(lane))
    return vector


def full(call: Call) -> Any:
    return call.lanes(1)


def where(call: Call) -> Any:
    return call.builder.select(call.lanes(0), call.lanes(1), call.lanes(2))


def elementwise(intrinsic: str) -> Emitter:
    def emit(call: Call) -> Any:
        vector = call.result
        signature = ir.FunctionType(vector.llvm, [vector.llvm])
        name = f"{intrinsic}.v{vector.count}f{vector.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(call.builder.module, signature, name)
        return call.builder.call(function, [call.lanes(0)])

    return emit


def any_lane(call: Call) -> Any:
    bits = call.builder.bitcast(call.values[0], ir.IntType(call.types[0].count))
    return call.builder.icmp_unsigned("!=", bits, bits.type(0))


def _halves(builder: Any, vector: Any) -> list[Any]:
    half = vector.type.count // 2
    places = (ir.VectorType(_INT32, half)(list(range(at, at + half))) for at in (0, half))
    return [builder.shuffle_vector(vector, vector, pattern) for pattern in places]


def largest(call: Call) -> Any:
    builder, vector = call.builder, call.values[0]
    while vector.type.count > 1:
        low, high = _halves(builder, vector)
        vector = builder.select(builder.fcmp_ordered(">", low, high), low, high)
    return builder.extract_element(vector, _INT32(0))


def add_cells(call: Call) -> Any:
    vector = call.values[0]
    while vector.type.count > call.result.count:
        vector = call.builder.fadd(*_halves(call.builder, vector))
    return vector


def _round_into_low_bits(call: Call) -> tuple[Any, Any]:
    """Add a number so large that the sum's low bits are the biased exponent of 2**rint(value)."""
    floats = np.finfo(call.result.dtype.name)
    shifter = call.result.llvm([1.5 * 2**floats.nmant + floats.maxexp - 1] * call.result.count)
    return call.builder.fadd(call.lanes(0), shifter), shifter


def rint(call: Call) -> Any:
    return call.builder.fsub(*_round_into_low_bits(call))


def exp2_rint(call: Call) -> Any:
    builder, vector = call.builder, call.result
    integers = ir.VectorType(ir.IntType(vector.dtype.bitwidth), vector.count)
    bits = builder.bitcast(_round_into_low_bits(call)[0], integers)
    mantissa_bits = integers([np.finfo(vector.dtype.name).nmant] * vector.count)
    return builder.bitcast(builder.shl(bits, mantissa_bits), vector.llvm)


def _arithmetic(instruction: str) -> Emitter:
    def emit(call: Call) -> Any:
        operands = call.lanes(0), call.lanes(1)
        if isinstance(call.result.dtype, types.Integer):
            return getattr(call.builder, instruction)(*operands)
        return getattr(call.builder, f"f{instruction}")(*operands, flags=_FLAGS)

    return emit


def _comparison(sign: str) -> Emitter:
    def emit(call: Call) -> Any:
        is_whole = isinstance(call.result.dtype, types.Integer)
        compare = call.builder.icmp_signed if is_whole else call.builder.fcmp_ordered
        return compare(sign, call.lanes(0), call.lanes(1))

    return emit


_OPERANDS = (Vector, Vector), (Vector, types.Number), (types.Number, Vector)
for _name, _instruction in (("add", "add"), ("sub", "sub"), ("mul", "mul"), ("truediv", "div")):
    _register(getattr(operator, _name), _arithmetic(_instruction), widest, *_OPERANDS)
    _register(getattr(operator, f"i{_name}"), _arithmetic(_instruction), widest, *_OPERANDS)
_register(operator.gt, _comparison(">"), _mask_of, *_OPERANDS)
_register(operator.lt, _comparison("<"), _mask_of, *_OPERANDS)
