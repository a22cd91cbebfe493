"""The ufuncs' reduce and accumulate."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp
from reference import LOGADDEXP, LOGADDEXP2, check_reduction, ulp

from logaddexp import logaddexp, logaddexp2, logsubexp, set_num_threads

inf, nan = math.inf, math.nan


@pytest.mark.parametrize(("op", "ufunc"), [(LOGADDEXP, logaddexp), (LOGADDEXP2, logaddexp2)])
@given(values=st.lists(st.floats(-800, 800) | st.floats(-3, 0), min_size=1, max_size=20))
def test_short_reductions_meet_their_bound(op, ufunc, dtype, values):
    a = np.array(values).astype(dtype)
    check_reduction(op, a, ufunc.reduce(a), dtype)
    for i, result in enumerate(ufunc.accumulate(a)):
        check_reduction(op, a[: i + 1], result, dtype)


@pytest.mark.parametrize("step", [1, -2])
def test_long_reductions_meet_their_bound(dtype, step):
    noise = np.random.default_rng(0).standard_normal(5000)
    for values in (noise, np.linspace(-40, -3, 5000), np.append(noise - 50, 0)):
        a = values.astype(dtype)[::step]
        check_reduction(LOGADDEXP, a, logaddexp.reduce(a), dtype)
        check_reduction(LOGADDEXP, a, logaddexp.accumulate(a)[-1], dtype)


@pytest.mark.parametrize("size", [65_536, 3_000_001])
def test_equal_values_do_not_drift(dtype, size):
    a = np.full(size, -1000, dtype)
    exact = mp.log(size) - 1000
    with np.errstate():  # restores the buffer's size
        if np.lib.NumpyVersion(np.__version__) < "2.3.0":  # where no run outgrows the buffer
            np.setbufsize(1 << 22)
        total = logaddexp.reduce(a)
    for result in (total, logaddexp.accumulate(a)[-1]):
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


def test_differences_go_pair_by_pair(dtype):
    a = np.append(9, np.random.default_rng(0).standard_normal(300)).astype(dtype)
    expected = list(itertools.accumulate(a, logsubexp))
    assert list(logsubexp.accumulate(a)) == expected
    assert logsubexp.reduce(a) == expected[-1]
    assert list(logsubexp.reduce(np.stack([a, a], axis=1))) == [expected[-1]] * 2


def test_differences_have_no_identity_and_no_order_of_axes():
    assert logsubexp.identity is None
    with pytest.raises(ValueError, match="no identity"):
        logsubexp.reduce([])
    with pytest.raises(ValueError, match="not reorderable"):
        logsubexp.reduce(np.ones((2, 2)), axis=None)
