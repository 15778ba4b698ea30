"""`Lanes`, one float32 for each world, and `Mask`, one truth for each. Plain numbers mix freely with `Lanes`."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable

CPU_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
VECTOR_BITS = 512 if "+avx512f" in CPU_FEATURES else 256 if "+avx" in CPU_FEATURES else 128
WIDTH = max(8, VECTOR_BITS // 32)

FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
TRUTHS = ir.VectorType(ir.IntType(1), WIDTH)
INT32 = ir.IntType(32)
FUSE = ("contract",)  # a * b + c may round once. Nothing is reordered, so NaN still spreads.


class Mask:
    """Made by comparing `Lanes`, and combined with &, | and ~."""

    if TYPE_CHECKING:

        def __and__(self, other: "Mask") -> "Mask": ...
        def __invert__(self) -> "Mask": ...

        __or__ = __xor__ = __and__


class Lanes:
    """Has +, -, *, /, abs and comparisons. `x[lane]` is one world's value."""

    if TYPE_CHECKING:

        def __add__(self, other: "Lanes | float") -> "Lanes": ...
        def __lt__(self, other: "Lanes | float") -> Mask: ...
        def __neg__(self) -> "Lanes": ...
        def __getitem__(self, lane: int) -> float: ...

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__
        __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __lt__  # type: ignore[assignment]
        __abs__ = __neg__


class Machine(types.Type):
    """A Numba type that is one LLVM value. `parts` counts the `Lanes` in a vector, and is 0 for all else."""

    def __init__(self, name: str, parts: int = 0) -> None:
        self.parts = parts
        super().__init__(name)

    def llvm(self) -> Any:
        return ir.ArrayType(FLOATS, self.parts) if self.parts else TRUTHS if self.name == "Mask" else FLOATS


@register_model(Machine)
class _MachineModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Machine) -> None:
        super().__init__(manager, kind, kind.llvm())


lanes, mask = Machine("Lanes"), Machine("Mask")


def widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A plain number in every lane. Anything else is left as it is."""
    if isinstance(kind, Machine):
        return value
    first = builder.insert_element(FLOATS(ir.Undefined), context.cast(builder, value, kind, types.float32), INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, WIDTH)([0] * WIDTH))


@lower_cast(types.Number, lanes)
def _cast(context: Any, builder: Any, given: Any, _: Machine, value: Any) -> Any:
    return widen(context, builder, value, given)


def _split(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Iterator[list[Any]]:
    """The operands for each part of the result: a vector gives its parts, and anything else is repeated."""
    values = [widen(context, builder, value, kind) for value, kind in zip(arguments, signature.args, strict=True)]
    for part in range(signature.return_type.parts or 1):
        yield [builder.extract_value(v, part) if isinstance(v.type, ir.ArrayType) else v for v in values]


def partwise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Turn `emit(builder, *operands)` on `Lanes` into code that works on numbers, `Lanes` and vectors alike."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
        results = [emit(builder, *operands) for operands in _split(context, builder, signature, arguments)]
        return cgutils.pack_array(builder, results) if signature.return_type.parts else results[0]

    return generate


def widest(*kinds: Any) -> Machine | None:
    """The type of arithmetic on these, if one of them is ours and they fit together."""
    ours = {kind for kind in kinds if not isinstance(kind, types.Number)}
    if not ours or not all(isinstance(kind, Machine) and kind != mask for kind in ours) or len(ours - {lanes}) > 1:
        return None
    return max(ours, key=lambda kind: kind.parts)


def _operator(operations: Sequence[Any], typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    unary = typer.__code__.co_argcount == 1
    patterns = [(Machine,)] if unary else [(Machine, Machine), (Machine, types.Number), (types.Number, Machine)]
    for operation in operations:
        type_callable(operation)(lambda _: typer)
        for pattern in patterns:
            lower_builtin(operation, *pattern)(partwise(emit))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *operands: Any) -> Any:
        kind = ir.FunctionType(FLOATS, [FLOATS] * len(operands))
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), operands)

    return emit


def _arithmetic(name: str, *operations: Any) -> None:
    _operator(operations, lambda a, b: widest(a, b), lambda builder, a, b: getattr(builder, name)(a, b, flags=FUSE))


def _comparison(symbol: str, operation: Any) -> None:
    compare = ir.IRBuilder.fcmp_unordered if symbol == "!=" else ir.IRBuilder.fcmp_ordered
    _operator(
        [operation], lambda a, b: mask if widest(a, b) == lanes else None, lambda ir_, a, b: compare(ir_, symbol, a, b)
    )


def _logic(name: str, *operations: Any) -> None:
    _operator(operations, lambda a, b: mask if a == b == mask else None, getattr(ir.IRBuilder, name))


_arithmetic("fadd", operator.add, operator.iadd)
_arithmetic("fsub", operator.sub, operator.isub)
_arithmetic("fmul", operator.mul, operator.imul)
_arithmetic("fdiv", operator.truediv, operator.itruediv)
_comparison("<", operator.lt)
_comparison("<=", operator.le)
_comparison(">", operator.gt)
_comparison(">=", operator.ge)
_comparison("==", operator.eq)
_comparison("!=", operator.ne)
_logic("and_", operator.and_, operator.iand)
_logic("or_", operator.or_, operator.ior)
_logic("xor", operator.xor)
_operator([operator.neg], lambda a: widest(a), ir.IRBuilder.fneg)
_operator([abs], lambda a: widest(a), _llvm("fabs"))
_operator([operator.invert], lambda a: mask if a == mask else None, ir.IRBuilder.not_)
type_callable(operator.getitem)(
    lambda _: lambda x, i: types.float32 if x == lanes and i in types.integer_domain else None
)
lower_builtin(operator.getitem, lanes, types.Integer)(lambda _, builder, __, a: builder.extract_element(*a))


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return lanes(number), partwise(lambda builder, x: x)


@intrinsic
def sqrt(_: Any, x: Any) -> Any:
    return lanes(x), partwise(_llvm("sqrt"))


@intrinsic
def floor(_: Any, x: Any) -> Any:
    return lanes(x), partwise(_llvm("floor"))


@intrinsic
def copysign(_: Any, size: Any, sign: Any) -> Any:
    return lanes(size, sign), partwise(_llvm("copysign"))


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The smaller, or `a` if either is NaN."""
    return lanes(a, b), partwise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The larger, or `a` if either is NaN."""
    return lanes(a, b), partwise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))


@intrinsic
def where(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """Choose lane by lane between numbers, `Lanes` or vectors."""
    return (widest(yes, no, lanes) or lanes)(mask, yes, no), partwise(ir.IRBuilder.select)


@intrinsic
def any_lane(_: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), generate


@intrinsic
def largest(_: Any, counts: Any) -> Any:
    """The largest of some whole numbers, as an int."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = builder.fptosi(arguments[0], ir.VectorType(INT32, WIDTH))
        name = f"llvm.vector.reduce.smax.v{WIDTH}i32"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, ir.FunctionType(INT32, [whole.type]), name), [whole]
        )

    return types.int32(lanes), generate


@intrinsic
def gather(_: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column]` for each lane, from a 2D float32 array. Every lane's indices must be in range."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(table)(context, builder, arguments[0])
        indices = [widen(context, builder, v, kind) for v, kind in zip(arguments[1:], (row, column), strict=True)]
        result = FLOATS(ir.Undefined)
        for lane in map(INT32, range(WIDTH)):
            at = [builder.fptosi(builder.extract_element(index, lane), cgutils.intp_t) for index in indices]
            value = builder.load(cgutils.get_item_pointer(context, builder, table, array, at))
            result = builder.insert_element(result, value, lane)
        return result

    return lanes(table, row, column), generate
