"""Named fields over one block of memory, for kernels and for NumPy alike.

    class Leg(Record):
        foot: Vec3
        angles: Annotated[Row[Lanes], 3]

In a kernel, `leg.foot` and `leg.angles[i]` load and store `Lanes`; a nested record or row is a reference. An `int`
field is one count for all lanes. In Python, `Leg.dtype()` describes one world, which is one column of the memory. A
subclass's fields follow its parent's, so the parent describes the top of the same memory.

A field that is `Annotated[Table, SHARED]` refers to one NumPy record of `Table.dtype()`, which all lanes read and none
writes. Its numbers are loaded into every lane.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Generic, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from sim.lanes.numbers import FLOATS, INT32, WIDTH, Lanes, lanes, widen
from sim.lanes.vectors import Vector, vector

T = TypeVar("T")
R = TypeVar("R", bound="Record")
Memory = NDArray[np.float32]  # (rows, WIDTH)
ALIGNMENT = 4 * WIDTH  # bytes
SHARED = "shared"
FLOAT = ir.FloatType()


class Row(Generic[T]):
    """A fixed number of items. Indices are not checked."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...


class Record:
    @classmethod
    def dtype(cls) -> np.dtype[np.void]:
        return _dtype(cls)

    @classmethod
    def rows(cls) -> int:
        return _rows(cls)

    @classmethod
    def row_of(cls, name: str) -> int:
        """The first row of a field."""
        return _fields(cls)[name].row

    @classmethod
    def rows_of(cls, name: str) -> dict[str, int]:
        """The first row of each field of a nested record."""
        outer = _fields(cls)[name]
        return {inner: outer.row + field.row for inner, field in _fields(outer.hint).items()}

    @classmethod
    def read(cls, memory: Memory) -> NDArray[np.void]:
        """A copy of each lane's record."""
        return memory[: cls.rows()].T.copy().view(cls.dtype())[:, 0]

    @classmethod
    def write(cls, memory: Memory, records: NDArray[np.void]) -> None:
        """Set the first lanes from `records`."""
        memory[: cls.rows(), : len(records)] = as_floats(records).T

    @classmethod
    def share(cls, memory: Memory, name: str, table: NDArray[np.void]) -> None:
        """Point a SHARED field at `table`, which the caller keeps alive."""
        memory[cls.row_of(name)].view(np.uintp)[0] = table.ctypes.data


def as_floats(records: NDArray[np.void]) -> NDArray[np.float32]:
    """A (records, rows) view."""
    return records.view(np.float32).reshape(len(records), records.dtype.itemsize // 4)


def allocate(rows: int, width: int = WIDTH) -> Memory:
    """Zeros, aligned so that no load straddles two cache lines."""
    raw = np.zeros(rows * width + WIDTH, np.float32)
    start = -raw.ctypes.data % ALIGNMENT // 4
    return raw[start : start + rows * width].reshape(rows, width)


def _remember(function: Callable[[Any], T]) -> Callable[[Any], T]:
    """`cache`, typed so that it takes classes."""
    return cache(function)


class _Field(NamedTuple):
    row: int
    hint: Any


def _is_shared(hint: Any) -> bool:
    return get_origin(hint) is Annotated and get_args(hint)[1] == SHARED


def _items(hint: Any) -> tuple[Any, int]:
    row, count = get_args(hint)
    return get_args(row)[0], count


@_remember
def _fields(record: type) -> dict[str, _Field]:
    fields, row = {}, 0
    for name, hint in get_type_hints(record, include_extras=True).items():
        fields[name] = _Field(row, hint)
        row += _rows(hint)
    return fields


def _rows(hint: Any) -> int:
    return _dtype(hint).itemsize // 4


@_remember
def _dtype(hint: Any) -> np.dtype[Any]:
    if hint is int or _is_shared(hint):
        return np.dtype(np.int32)
    if get_origin(hint) is Annotated:
        item, count = _items(hint)
        return np.dtype((_dtype(item).base, (count, *_dtype(item).shape)))
    if issubclass(hint, Record):
        return np.dtype([(name, _dtype(field.hint)) for name, field in _fields(hint).items()])
    return np.dtype((np.float32, (hint.size,) if issubclass(hint, Vector) else ()))


class _Reference(types.Type):
    def __init__(self, hint: Any, shared: bool = False) -> None:
        self.hint, self.shared = hint, shared
        super().__init__(f"{'Table' if shared else 'Reference'}({hint!r})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.name, ()


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, (FLOAT if kind.shared else FLOATS).as_pointer())


def _kind(hint: Any, within: _Reference) -> Any:
    if _is_shared(hint):
        return _Reference(get_args(hint)[0], shared=True)
    if get_origin(hint) is Annotated or issubclass(hint, Record):
        return _Reference(hint, within.shared)
    return lanes if hint is Lanes else types.intp if hint is int else vector(hint.size)


def _below(builder: Any, address: Any, rows: Any) -> Any:
    return builder.gep(address, [cgutils.intp_t(rows) if isinstance(rows, int) else rows], inbounds=True)


def _load(context: Any, builder: Any, within: _Reference, address: Any, kind: Any) -> Any:
    if isinstance(kind, _Reference):
        if kind.shared == within.shared:
            return address
        return builder.load(builder.bitcast(address, FLOAT.as_pointer().as_pointer()))
    if kind == types.intp:
        if within.shared:
            return builder.sext(builder.load(builder.bitcast(address, INT32.as_pointer())), cgutils.intp_t)
        return builder.load(builder.bitcast(address, cgutils.intp_t.as_pointer()))
    places = [_below(builder, address, part) for part in range(kind.parts or 1)]
    if within.shared:
        parts = [widen(context, builder, builder.load(place), types.float32) for place in places]
    else:
        parts = [builder.load(place, align=ALIGNMENT) for place in places]
    return cgutils.pack_array(builder, parts) if kind.parts else parts[0]


def _store(context: Any, builder: Any, address: Any, kind: Any, value: Any, given: Any) -> None:
    if kind == types.intp:
        builder.store(context.cast(builder, value, given, kind), builder.bitcast(address, cgutils.intp_t.as_pointer()))
    elif kind.parts:
        for part in range(kind.parts):
            builder.store(builder.extract_value(value, part), _below(builder, address, part), align=ALIGNMENT)
    else:
        builder.store(widen(context, builder, value, given), address, align=ALIGNMENT)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        field = _fields(reference.hint).get(name)
        return field and _kind(field.hint, reference)


@lower_getattr_generic(_Reference)
def _get_field(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    field = _fields(reference.hint)[name]
    return _load(context, builder, reference, _below(builder, address, field.row), _kind(field.hint, reference))


@lower_setattr_generic(_Reference)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    field = _fields(signature.args[0].hint)[name]
    address = _below(builder, arguments[0], field.row)
    _store(context, builder, address, _kind(field.hint, signature.args[0]), arguments[1], signature.args[1])


def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    hint, _ = _items(signature.args[0].hint)
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return _below(builder, arguments[0], builder.mul(index, index.type(_rows(hint)))), _kind(hint, signature.args[0])


type_callable(operator.getitem)(
    lambda _: lambda row, index: _kind(_items(row.hint)[0], row) if isinstance(row, _Reference) else None
)
type_callable(operator.setitem)(lambda _: lambda row, index, value: types.none if isinstance(row, _Reference) else None)


@lower_builtin(operator.getitem, _Reference, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _load(context, builder, signature.args[0], *_item(context, builder, signature, arguments))


@lower_builtin(operator.setitem, _Reference, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, kind = _item(context, builder, signature, arguments)
    _store(context, builder, address, kind, arguments[2], signature.args[2])
    return context.get_dummy_value()


type_callable(len)(lambda _: lambda row: types.intp if isinstance(row, _Reference) else None)
lower_builtin(len, _Reference)(lambda _, __, signature, ___: cgutils.intp_t(_items(signature.args[0].hint)[1]))


def opener(record: type[R]) -> Callable[[Memory], R]:
    """Make the kernel that sees memory from `allocate` as this record."""

    @intrinsic
    def open_record(_: Any, memory: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.bitcast(context.make_array(memory)(context, builder, arguments[0]).data, FLOATS.as_pointer())

        return _Reference(record)(memory), generate

    return open_record


@intrinsic
def columns(_: Any, reference: Any) -> Any:
    """A record or row as a (rows, WIDTH) array, for work on a single lane."""
    kind = types.Array(types.float32, 2, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        shape, strides = (
            [cgutils.intp_t(n) for n in pair] for pair in ((_rows(reference.hint), WIDTH), (4 * WIDTH, 4))
        )
        data = builder.bitcast(arguments[0], array.data.type)
        populate_array(array, data=data, shape=shape, strides=strides, itemsize=4, meminfo=None)
        return array._getvalue()

    return kind(reference), generate


@intrinsic
def reload(_: Any) -> Any:
    """Make the compiler read fields afresh from here on, where holding them would crowd its registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.fence("seq_cst", "singlethread")
        return context.get_dummy_value()

    return types.none(), generate
