from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit

from sim.lanes import (
    WIDTH,
    Lanes,
    Record,
    Row,
    Vec2,
    Vec3,
    allocate,
    any_lane,
    atan2,
    columns,
    cross,
    dot,
    gather,
    is_finite,
    largest,
    logistic,
    opener,
    routine,
    sin_cos,
    tanh,
    where,
)


class Pair(Record):
    a: Vec3
    b: Vec3


class Sheet(Record):
    pair: Pair
    vectors: Annotated[Row[Vec3], 3]
    numbers: Annotated[Row[Lanes], 10]
    count: int


open_sheet = opener(Sheet)


@routine
def fill(sheet, table):
    a, b = sheet.pair.a, sheet.pair.b
    sheet.vectors[0] = cross(a, b)
    sheet.vectors[1] = (a - b) * 2 + -a / 4.0
    sheet.vectors[2] = where((a.x < b.x) & ~(a.y >= 0), a, Vec3(1, b.y, 3.0))
    sheet.numbers[0] = dot(a, b)
    sheet.numbers[1] = atan2(a.y, a.x)
    sheet.numbers[2] = tanh(a.x)
    sheet.numbers[3] = logistic(a.x)
    sheet.numbers[4], sheet.numbers[5] = sin_cos(a.x)
    sheet.numbers[6] = cross(Vec2(a.x, a.y), Vec2(b.x, b.y))
    sheet.numbers[7] = gather(table, 1, where(a.x > 0, 2, 0))
    sheet.numbers[8] = where(is_finite(tanh(a.x)), 1, 0)
    sheet.count = largest(where(a.x > 0, 7, 2))
    columns(sheet.numbers)[9, 0] = sheet.count + 100 * any_lane(a.x > 0) + 1000 * len(sheet.numbers) + a.x[1] * 0


@pytest.fixture(scope="module")
def compute():
    from numba import njit

    compiled = njit(lambda memory, table: fill(open_sheet(memory), table))

    def run(a, b):
        memory = allocate(Sheet.rows())
        memory[:6] = np.hstack([a, b]).T
        compiled(memory, np.arange(6, dtype=np.float32).reshape(2, 3))
        return Sheet.read(memory)

    return run


vectors = arrays(
    np.float32, (WIDTH, 3), elements=st.floats(-20, 20, width=32).map(lambda x: x if abs(x) > 1e-6 else 1.0)
)


@given(a=vectors, b=vectors)
def test_every_lane_computes_what_numpy_does(compute, a, b):
    sheet = compute(a, b)
    a, b = a.astype(float), b.astype(float)
    x, y = a[:, 0], a[:, 1]
    chosen = np.where(((x < b[:, 0]) & (y < 0))[:, None], a, b * [0, 1, 0] + [1, 0, 3])
    np.testing.assert_allclose(sheet["vectors"], np.stack([np.cross(a, b), 1.75 * a - 2 * b, chosen], 1), atol=1e-4)
    numbers = sheet["numbers"].T
    np.testing.assert_allclose(numbers[[0, 6]], [(a * b).sum(1), np.cross(a, b)[:, 2]], atol=1e-4)
    np.testing.assert_allclose(numbers[1:4], [np.arctan2(y, x), np.tanh(x), expit(x)], atol=1e-5)
    np.testing.assert_allclose(numbers[4:6], [np.sin(x), np.cos(x)], atol=5e-7)
    assert list(numbers[7]) == list(np.where(x > 0, 5, 3))
    assert numbers[9, 0] == (10107 if (x > 0).any() else 10002)


def test_nan_spreads_within_its_own_lane_only(compute):
    a = np.ones((WIDTH, 3), np.float32)
    a[2, 0] = np.nan
    assert list(compute(a, a)["numbers"][:, 8]) == [lane != 2 for lane in range(WIDTH)]


def test_fields_follow_each_other_in_memory():
    assert (Sheet.rows_of("pair")["b"], Sheet.row_of("numbers"), Sheet.rows()) == (3, 15, 26)
