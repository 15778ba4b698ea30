"""Access to contiguous arrays from kernels, by flat index. No index is checked."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sim.lanes.numbers import FLOATS, WIDTH, lanes, widen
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


@intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Write `Lanes` to consecutive floats."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), FLOATS.as_pointer())
        builder.store(arguments[2], address, align=4)
        return context.get_dummy_value()

    return types.none(array, start, value), generate


# A tile is a long vector that is shared evenly among a tuple of `starts`, each of which is moved on by `offset`.


def zeros(size: int) -> Any:
    """Make the kernel that gives a tile of this many `Lanes`, all zero."""
    return intrinsic(lambda _: (vector(size)(), lambda *call: vector(size).llvm()(None)))


def _tile_addresses(stride: int, context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    data = builder.gep(data, [context.cast(builder, arguments[2], signature.args[2], types.intp)])
    starts = cgutils.unpack_tuple(builder, arguments[1])
    steps = [cgutils.intp_t(stride * part) for part in range(signature.args[3].parts // len(starts))]
    return [builder.gep(builder.gep(data, [start]), [step]) for start in starts for step in steps]


@intrinsic
def load_tile(_: Any, array: Any, starts: Any, offset: Any, like: Any) -> Any:
    """Consecutive floats from each start."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        addresses = _tile_addresses(WIDTH, context, builder, *call)
        parts = [builder.load(builder.bitcast(address, FLOATS.as_pointer()), align=4) for address in addresses]
        return cgutils.pack_array(builder, parts)

    return like(array, starts, offset, like), generate


@intrinsic
def repeat_tile(_: Any, array: Any, starts: Any, offset: Any, like: Any) -> Any:
    """The one float at each start, all through its share."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        floats = [builder.load(address) for address in _tile_addresses(0, context, builder, *call)]
        return cgutils.pack_array(builder, [widen(context, builder, value, types.float32) for value in floats])

    return like(array, starts, offset, like), generate


@intrinsic
def store_tile(_: Any, array: Any, starts: Any, offset: Any, tile: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for part, address in enumerate(_tile_addresses(WIDTH, context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[3], part), builder.bitcast(address, FLOATS.as_pointer()), 4)
        return context.get_dummy_value()

    return types.none(array, starts, offset, tile), generate


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The reverse of `item`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments))
        return context.get_dummy_value()

    return types.none(array, index, array.dtype), generate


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
