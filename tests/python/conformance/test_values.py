"""Values against mpmath, special ones included."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import LOGADDEXP, LOGSUBEXP, OPERATIONS

from logaddexp import _native

inf, nan = math.inf, math.nan

both_modes = pytest.mark.parametrize("fast", [False, True], ids=["accurate", "fast"])


def check(front, op, x, y, fast):
    result = front(op, x, y, fast=fast)
    assert result.dtype == x.dtype
    for row in zip(x, y, result, strict=True):
        op.check(*row, x.dtype, fast)


def cancelling(op, count):
    """Operands whose result is nearly 0."""
    p = np.random.default_rng(0).random(count)
    return np.log1p(-op.sign * p) / float(op.ln_base), np.log(p) / float(op.ln_base)


def test_every_operation_has_a_reference():
    assert {op.name for op in OPERATIONS} == set(_native.OPERATIONS)


@both_modes
@settings(max_examples=30)
@given(data=st.data())
def test_any_operands(front, op, dtype, fast, data):
    size = np.dtype(dtype).itemsize
    any_bits = st.binary(min_size=size, max_size=size).map(lambda b: np.frombuffer(b, dtype)[0])
    value = any_bits | st.floats(-30, 30).map(dtype)
    x, y = np.array(data.draw(st.lists(st.tuples(value, value), min_size=1, max_size=5)), dtype).T
    check(front, op, np.append(x, y), np.append(y, x), fast)


@both_modes
def test_hard_operands(front, op, dtype, fast):
    random, count = np.random.default_rng(0), 37
    wide = (random.standard_normal(count) * 10 ** random.uniform(-6, 2, count)).astype(dtype)
    bits = f"u{wide.itemsize}"
    neighbours = (wide.view(bits) + random.integers(1, 4, count, bits)).view(dtype)
    beside_zero = np.zeros(count), -np.geomspace(1e-45, 800, count)
    for x, y in (cancelling(op, count), (wide, neighbours), beside_zero):
        check(front, op, *op.ordered(x.astype(dtype), y.astype(dtype)), fast)


@both_modes
def test_special_values(front, op, dtype, fast):
    values = [nan, inf, -inf, 0.0, -0.0, 1, -6e4]
    x, y = np.array(list(itertools.product(values, repeat=2)), dtype).T.copy()
    check(front, op, x, y, fast)
    for i in range(len(x)):
        check(front, op, x[i : i + 1], y[i : i + 1], fast)


@pytest.mark.parametrize(
    ("op", "dtype", "x", "y", "expected"),
    [
        (LOGADDEXP, np.float32, [-inf, -1], [-inf, -1], [-inf, -0.30685282]),
        (LOGADDEXP, np.float32, inf, [inf, 1], [inf, inf]),
        (LOGADDEXP, np.float32, [100, -200], [100, -200], [100.693146, -199.30685]),
        (LOGADDEXP, np.float32, [-20, 0], [0, -100], [2.0611537e-9, 3.8e-44]),
        (LOGADDEXP, np.float32, -0.6931472, -0.6931472, -1.9046542e-9),
        (LOGADDEXP, np.float32, -1.2039728, -0.35667494, -4.6109008e-10),
        (LOGADDEXP, np.float16, 12, 12, 12.6953125),
        (LOGSUBEXP, np.float32, 0, [-1e-10, -30], [-23.02585, -9.357623e-14]),
        (LOGSUBEXP, np.float32, 0.6931472, 0, 3.8093084e-9),
    ],
)
def test_inputs_that_other_libraries_get_wrong(front, op, dtype, x, y, expected):
    result = front(op, np.array(x, dtype), np.array(y, dtype))
    np.testing.assert_array_equal(result, np.array(expected, dtype), strict=True)


def test_mode_chooses_the_kernel(front, op):
    x, y = np.array(cancelling(op, 100), np.float32)
    assert not np.array_equal(front(op, x, y), front(op, x, y, fast=True))
