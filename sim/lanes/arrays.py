"""Access to contiguous arrays from kernels, by flat index. No index is checked."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sim.lanes.numbers import FLOATS, WIDTH, lanes
from sim.lanes.vectors import vector


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [context.cast(builder, arguments[1], signature.args[1], types.intp)], inbounds=True)


@intrinsic
def item(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, without the cost of allowing for a negative index."""
    return array.dtype(array, index), lambda *call: call[1].load(_address(*call))


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """WIDTH consecutive floats as `Lanes`."""
    return lanes(array, start), lambda *call: call[1].load(
        call[1].bitcast(_address(*call), FLOATS.as_pointer()), align=4
    )


def zeros(size: int) -> Any:
    """Make the kernel that gives a vector of this many zeros."""
    return intrinsic(lambda _: (vector(size)(), lambda *call: vector(size).llvm()(None)))


@intrinsic
def load_like(_: Any, array: Any, start: Any, example: Any) -> Any:
    """As many consecutive `Lanes` as the vector `example` has."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.bitcast(_address(context, builder, signature, arguments), FLOATS.as_pointer())
        parts = [builder.load(cgutils.gep_inbounds(builder, first, i), align=4) for i in range(example.parts)]
        return cgutils.pack_array(builder, parts)

    return example(array, start, example), generate


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Write `Lanes`, or a vector of them, to consecutive floats."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.bitcast(_address(context, builder, signature, arguments), FLOATS.as_pointer())
        for i, part in enumerate(cgutils.unpack_tuple(builder, arguments[2]) if value.parts else [arguments[2]]):
            builder.store(part, cgutils.gep_inbounds(builder, first, i), align=4)
        return context.get_dummy_value()

    return types.none(array, start, value), generate


@intrinsic
def add_atomically(_: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to an integer that threads share, and return what it was. It also publishes this thread's earlier writes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        step = context.cast(builder, arguments[2], amount, array.dtype)
        return builder.atomic_rmw("add", _address(context, builder, signature, arguments), step, "acq_rel")

    return array.dtype(array, index, amount), generate


def padded(count: int) -> int:
    """`count`, rounded up to whole `Lanes`."""
    return -(-count // WIDTH) * WIDTH
