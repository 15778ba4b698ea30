"""A small language inside Numba for stepping many worlds with each vector instruction.

Kernels are ordinary scalar code over `Lanes`, which holds one float32 for each of `WIDTH` worlds. Nothing here mixes
lanes except `any_lane` and `largest`, which may only be used to skip work that would change nothing.
Avoid `:=` in kernels: Numba often fails to type it.
"""

from sim.lanes.compiling import by_record, entry, kernel, routine, template
from sim.lanes.functions import atan2, clamp, is_finite, logistic, sin_cos, tanh
from sim.lanes.numbers import (
    WIDTH,
    Lanes,
    Mask,
    any_lane,
    copysign,
    floor,
    gather,
    largest,
    maximum,
    minimum,
    splat,
    sqrt,
    where,
)
from sim.lanes.records import SHARED, Memory, Record, Row, allocate, as_floats, columns, opener
from sim.lanes.vectors import Vec2, Vec3, cross, dot

__all__ = [
    "SHARED",
    "WIDTH",
    "Lanes",
    "Mask",
    "Memory",
    "Record",
    "Row",
    "Vec2",
    "Vec3",
    "allocate",
    "any_lane",
    "as_floats",
    "atan2",
    "by_record",
    "clamp",
    "columns",
    "copysign",
    "cross",
    "dot",
    "entry",
    "floor",
    "gather",
    "is_finite",
    "kernel",
    "largest",
    "logistic",
    "maximum",
    "minimum",
    "opener",
    "routine",
    "sin_cos",
    "splat",
    "sqrt",
    "tanh",
    "template",
    "where",
]
