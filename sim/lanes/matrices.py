"""Small symmetric matrices of `Lanes`, of any size. One is a vector that holds its lower triangle, row by row."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sim.lanes.numbers import FLOATS, FUSE, widen
from sim.lanes.vectors import Vector, vector


class Vec6(Vector):
    size = 6


class Symmetric3(Vector):
    size = 6


class Symmetric6(Vector):
    size = 21


def _parts(builder: Any, value: Any) -> list[Any]:
    return [builder.extract_value(value, part) for part in range(value.type.count)]


def _at(row: int, column: int) -> int:
    return max(row, column) * (max(row, column) + 1) // 2 + min(row, column)


def _plus(builder: Any, total: Any, a: Any, b: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=FUSE), total, flags=FUSE)


def _minus(builder: Any, total: Any, a: Any, b: Any) -> Any:
    return builder.fsub(total, builder.fmul(a, b, flags=FUSE), flags=FUSE)


@intrinsic
def joined(_: Any, items: Any) -> Any:
    """One vector from a tuple of numbers, `Lanes` and vectors."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = []
        for item, kind in zip(cgutils.unpack_tuple(builder, arguments[0]), items, strict=True):
            parts += _parts(builder, item) if getattr(kind, "parts", 0) else [widen(context, builder, item, kind)]
        return cgutils.pack_array(builder, parts)

    return vector(sum(getattr(kind, "parts", 0) or 1 for kind in items))(items), generate


@intrinsic
def halves(_: Any, whole: Any) -> Any:
    size = whole.parts // 2

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = _parts(builder, arguments[0])
        both = [cgutils.pack_array(builder, half) for half in (parts[:size], parts[size:])]
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(vector(size), 2)(whole), generate


@intrinsic
def times(_: Any, matrix: Any, x: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entries, parts = (_parts(builder, argument) for argument in arguments)
        sums = [builder.fmul(entries[_at(row, 0)], parts[0], flags=FUSE) for row in range(len(parts))]
        for column in range(1, len(parts)):
            sums = [_plus(builder, total, entries[_at(row, column)], parts[column]) for row, total in enumerate(sums)]
        return cgutils.pack_array(builder, sums)

    return x(matrix, x), generate


@intrinsic
def plus_outer(_: Any, matrix: Any, a: Any, b: Any) -> Any:
    """matrix + a bᵀ, where b is a multiple of a."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entries, left, right = (_parts(builder, argument) for argument in arguments)
        places = [(row, column) for row in range(len(left)) for column in range(row + 1)]
        return cgutils.pack_array(builder, [_plus(builder, entries[_at(i, j)], left[i], right[j]) for i, j in places])

    return matrix(matrix, a, b), generate


@intrinsic
def plus_diagonal(_: Any, matrix: Any, diagonal: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entries, more = (_parts(builder, argument) for argument in arguments)
        for row, part in enumerate(more):
            entries[_at(row, row)] = builder.fadd(entries[_at(row, row)], part, flags=FUSE)
        return cgutils.pack_array(builder, entries)

    return matrix(matrix, diagonal), generate


@intrinsic
def solved(_: Any, matrix: Any, right: Any) -> Any:
    """x, where matrix x = right. The matrix is positive definite, so elimination needs no pivots."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entries, x = (_parts(builder, argument) for argument in arguments)
        shares = {}
        for pivot in reversed(range(len(x))):
            inverse = builder.fdiv(FLOATS([1.0] * FLOATS.count), entries[_at(pivot, pivot)])
            for row in range(pivot):
                share = shares[pivot, row] = builder.fmul(entries[_at(pivot, row)], inverse)
                x[row] = _minus(builder, x[row], share, x[pivot])
                for column in range(row + 1):
                    at = _at(row, column)
                    entries[at] = _minus(builder, entries[at], share, entries[_at(pivot, column)])
            x[pivot] = builder.fmul(x[pivot], inverse)
        for pivot in range(len(x)):
            for row in range(pivot):
                x[pivot] = _minus(builder, x[pivot], shares[pivot, row], x[row])
        return cgutils.pack_array(builder, x)

    return right(matrix, right), generate
