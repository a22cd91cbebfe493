"""Calls that hand the ufunc's loop overlapping operands: reduce, accumulate and shifted slices."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ml_dtypes import bfloat16
from mpmath import mp
from reference import check_reduction, ulp

from logaddexp import logaddexp, logaddexp2, set_num_threads

inf, nan = math.inf, math.nan
FLOATS = [np.float16, bfloat16, np.float32, np.float64]


@pytest.mark.parametrize("size", [3, 50, 300_000])
@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from([1, 2, -1, -2])), min_size=3, max_size=3)
)
def test_slices_of_one_array_give_what_copies_give(size, slices):
    a = np.linspace(-3, 3, 2 * size + 6, dtype=np.float32)
    expected = a.copy()
    x, y, out = (a[::step][start : start + size] for start, step in slices)
    start, step = slices[2]
    expected[::step][start : start + size] = logaddexp(x.copy(), y.copy())
    logaddexp(x, y, out=out)
    assert np.array_equal(a, expected)


def test_output_ahead_of_its_input():
    a = np.arange(8.0)
    np.testing.assert_allclose(logaddexp(a[:-2:2], 0, out=a[2::2]), [0.693, 2.127, 4.018], 1e-3)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("ufunc", [logaddexp, logaddexp2])
@given(st.lists(st.floats(-800, 800) | st.floats(-3, 0), min_size=1, max_size=20))
def test_short_reductions_meet_their_bound(ufunc, dtype, values):
    a = np.array(values).astype(dtype)
    check_reduction(a, ufunc.reduce(a), dtype, ufunc is logaddexp2)
    for i, result in enumerate(ufunc.accumulate(a)):
        check_reduction(a[: i + 1], result, dtype, ufunc is logaddexp2)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("step", [1, -2])
def test_long_reductions_meet_their_bound(dtype, step):
    noise = np.random.default_rng(0).standard_normal(5000)
    for values in (noise, np.linspace(-40, -3, 5000), np.append(noise - 50, 0)):
        a = values.astype(dtype)[::step]
        check_reduction(a, logaddexp.reduce(a), dtype)
        check_reduction(a, logaddexp.accumulate(a)[-1], dtype)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("size", [65_536, 3_000_001])
def test_equal_values_do_not_drift(dtype, size):
    a = np.full(size, -1000, dtype)
    exact = mp.log(size) - 1000
    for result in (logaddexp.reduce(a), logaddexp.accumulate(a)[-1]):
        assert abs(float(result) - exact) < 0.52 * ulp(exact, dtype)


def test_reduce_does_not_depend_on_the_threads():
    a = np.random.default_rng(1).standard_normal(1_000_003) - math.log(1_000_003) - 0.5
    results = set()
    for threads in (1, 2, 3):
        set_num_threads(threads)
        results.add(logaddexp.reduce(a))
    assert len(results) == 1
    assert results.pop() == pytest.approx(math.log(math.fsum(np.exp(a))), abs=1e-14)


@pytest.mark.parametrize("size", [4, 3000, 100_000])
@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [(-inf, -inf, -inf), (-inf, 2, 2), (2, -inf, 2), (2, inf, inf), (inf, inf, inf),
     (inf, nan, nan), (nan, inf, nan), (-inf, nan, nan), (-1e308, 1e308, 1e308)],
)  # fmt: skip
def test_special_values_in_a_reduction(size, first, last, expected):
    a = np.full(size, -inf)
    a[1], a[-1] = first, last
    np.testing.assert_equal([logaddexp.reduce(a), logaddexp.accumulate(a)[-1]], [expected] * 2)
