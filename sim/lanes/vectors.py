"""Vectors of `Lanes`. They add, subtract and negate, and scale by `Lanes` or numbers on their right."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Self

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_builtin, lower_getattr_generic, type_callable

from sim.lanes.numbers import FUSE, Lanes, Machine, lanes, widen

AXES = "xyz"


class Vector:
    size: int
    x: Lanes
    y: Lanes

    if TYPE_CHECKING:

        def __init__(self, *parts: Lanes | float) -> None: ...
        def __add__(self, other: Self) -> Self: ...
        def __mul__(self, scale: Self | Lanes | float) -> Self: ...
        def __neg__(self) -> Self: ...

        __sub__ = __add__
        __abs__ = __neg__
        __truediv__ = __mul__


class Vec2(Vector):
    size = 2


class Vec3(Vector):
    size = 3
    z: Lanes


@cache
def vector(size: int) -> Machine:
    return Machine(f"Vec{size}", size)


def _construct(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    parts = [widen(context, builder, value, kind) for value, kind in zip(arguments, signature.args, strict=True)]
    return cgutils.pack_array(builder, parts)


type_callable(Vec2)(lambda _: lambda x, y: vector(2))
type_callable(Vec3)(lambda _: lambda x, y, z: vector(3))
lower_builtin(Vec2, types.VarArg(types.Any))(_construct)
lower_builtin(Vec3, types.VarArg(types.Any))(_construct)


@infer_getattr
class _Axes(AttributeTemplate):
    key = Machine

    def generic_resolve(self, kind: Machine, name: str) -> Machine | None:
        return lanes if name in tuple(AXES[: kind.parts]) else None


@lower_getattr_generic(Machine)
def _get_axis(context: Any, builder: Any, kind: Machine, value: Any, name: str) -> Any:
    return builder.extract_value(value, AXES.index(name))


def _products(builder: Any, a: Any, b: Any) -> Callable[[int, int], Any]:
    return lambda i, j: builder.fmul(builder.extract_value(a, i), builder.extract_value(b, j), flags=FUSE)


@intrinsic
def dot(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = _products(builder, *arguments)
        total = product(0, 0)
        for i in range(1, a.parts):
            total = builder.fadd(product(i, i), total, flags=FUSE)
        return total

    return lanes(a, a), generate


@intrinsic
def cross(_: Any, a: Any, b: Any) -> Any:
    """A vector in three dimensions, and its z alone in two."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = _products(builder, *arguments)
        pairs = [(0, 1)] if a.parts == 2 else [(1, 2), (2, 0), (0, 1)]
        parts = [builder.fsub(product(i, j), product(j, i), flags=FUSE) for i, j in pairs]
        return parts[0] if a.parts == 2 else cgutils.pack_array(builder, parts)

    return (lanes if a.parts == 2 else a)(a, a), generate
