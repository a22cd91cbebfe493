"""The ufuncs' behaviour beside NumPy's own."""

import math
import pickle
import sys
import threading

import dask.array as da
import numpy as np
import pytest
import xarray as xr
from front_ends import FLOATS
from ml_dtypes import bfloat16
from mpmath import mpf

from logaddexp import fast, logaddexp

inf = math.inf


def test_integers_and_lists():
    assert logaddexp(1, 2) == logaddexp([1], np.array([2]))[0] == 2.313261687518222834


@pytest.mark.parametrize("y", [1, 2 - 2**-40])
def test_long_double_keeps_its_precision(op, ufunc, y):
    numerator, denominator = ufunc(np.longdouble(2), np.longdouble(y)).as_integer_ratio()
    error = mpf(numerator) / denominator / (2 + op.term(2, y)) - 1
    assert abs(error) < 1.5 * float(np.finfo(np.longdouble).eps)


def test_special_values_in_long_double(op, ufunc):
    values = np.array([math.nan, inf, -inf, 1, -6e4], np.longdouble)
    with np.errstate(all="raise"):
        results = ufunc.outer(values, values)
    for (i, j), result in np.ndenumerate(results):
        op.check(values[i], values[j], result, np.float64)


@pytest.mark.parametrize("dtype", [*FLOATS.values(), np.longdouble])
@pytest.mark.parametrize("size", [1, 5, 100_000])
def test_no_floating_point_flag_is_raised(ufunc, dtype, size):
    x = np.resize(np.array([-inf, -inf, -6e4, 0, inf, inf, math.nan], dtype), size)
    with np.errstate(all="raise"):
        assert ufunc(x, x)[0] == -inf
        assert ufunc(dtype(0), x)[0] == 0
        np.testing.assert_equal(float(ufunc.reduce(x)), float(ufunc.accumulate(x)[-1]))


@pytest.mark.parametrize(
    "call",
    [
        lambda f, a: f(a, 1, out=a, where=a > 2),
        lambda f, a: f(a, a[::-1], dtype=np.float32),
        lambda f, a: f(a, 1, out=np.empty(6, np.float32)),
        lambda f, a: f.outer(a, a[:2]),
        lambda f, a: (f.at(a, [0, 0, 3, 0], [1.0, 2.0, 3.0, 4.0]), a)[1],
        lambda f, a: f.reduceat(a, [0, 1, 4]),
        lambda f, a: f.reduce(a, where=a != 2, initial=1),
        lambda f, a: f.reduce(a.reshape(2, 3), axis=0),
        lambda f, a: f.reduce(a.reshape(2, 3), axis=None),
        lambda f, a: f.reduce(a[:0]),
        lambda f, a: f.accumulate(a.reshape(3, 2), axis=0),
        lambda f, a: f.accumulate(a, out=a),
        lambda f, a: f(np.frombuffer(b"." + a.tobytes(), offset=1), a),
        lambda f, a: f(xr.DataArray(a, dims="i"), xr.DataArray(a, dims="j")),
        lambda f, a: f(da.from_array(a, chunks=2), a).compute(),
    ],
)
def test_calls_behave_like_numpys(call):
    result, expected = call(logaddexp, np.arange(6.0)), call(np.logaddexp, np.arange(6.0))
    assert type(result) is type(expected)
    np.testing.assert_allclose(result, expected, rtol=4 * np.finfo(result.dtype).eps, strict=True)


def test_a_python_float_beside_bfloat16(ufunc):
    x = np.ones(2, bfloat16)
    assert ufunc(1.5, x).dtype == ufunc(x, 0.5).dtype == bfloat16
    assert ufunc(x, 0.1, dtype=np.float64)[0] == ufunc(1, 0.1)


def test_pickle_finds_the_same_ufunc(op, ufunc):
    for each in (ufunc, getattr(fast, op.name)):
        assert each.__name__ == op.name
        assert pickle.loads(pickle.dumps(each)) is each


def test_another_thread_runs_during_a_call(ufunc):
    x = np.zeros(1_000_000)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a call can let it run
    try:
        other.start()
        go.set()
        assert any(ufunc(x, x, out=x) is x and ran.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
