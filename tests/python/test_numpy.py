"""The ufuncs: values, and behaviour beside NumPy's own."""

import math
import pickle
import sys
import threading

import dask.array as da
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from ml_dtypes import bfloat16
from mpmath import mpf
from reference import check_pair, term

from logaddexp import fast, logaddexp, logaddexp2

inf = math.inf
FLOATS = [np.float16, bfloat16, np.float32, np.float64]
UFUNCS = [logaddexp, logaddexp2, fast.logaddexp, fast.logaddexp2]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("ufunc", UFUNCS)
@given(data=st.data())
def test_values_meet_the_contract(ufunc, dtype, data):
    size = np.dtype(dtype).itemsize
    any_bits = st.binary(min_size=size, max_size=size).map(lambda b: np.frombuffer(b, dtype)[0])
    value = any_bits | st.floats(-30, 30).map(dtype)
    x, y = np.array(data.draw(st.lists(st.tuples(value, value), min_size=1, max_size=5)), dtype).T
    with np.errstate(all="raise"):
        result = ufunc(x, y)
    assert result.dtype == dtype
    for row in zip(x, y, result, strict=True):
        check_pair(*row, dtype, ufunc.__name__ == "logaddexp2", ufunc in UFUNCS[2:])


@pytest.mark.parametrize(
    ("dtype", "x", "y", "expected"),
    [
        (np.float32, [-inf, -1], [-inf, -1], [-inf, -0.30685282]),
        (np.float32, inf, [inf, 1], [inf, inf]),
        (np.float32, [100, -200], [100, -200], [100.693146, -199.30685]),
        (np.float32, [-20, 0], [0, -100], [2.0611537e-9, 3.8e-44]),
        (np.float32, -0.6931472, -0.6931472, -1.9046542e-9),
        (np.float32, -1.2039728, -0.35667494, -4.6109008e-10),
        (np.float16, 12, 12, 12.6953125),
    ],
)
def test_inputs_that_other_libraries_get_wrong(dtype, x, y, expected):
    result = logaddexp(np.array(x, dtype), np.array(y, dtype))
    np.testing.assert_array_equal(result, np.array(expected, dtype), strict=True)


def test_integers_and_lists():
    assert logaddexp(1, 2) == logaddexp([1], np.array([2]))[0] == 2.313261687518222834


@pytest.mark.parametrize("ufunc", UFUNCS[:2])
def test_long_double_keeps_its_precision(ufunc):
    result = ufunc(np.longdouble(1), np.longdouble(2))
    numerator, denominator = result.as_integer_ratio()
    exact = 2 + term([1, 2], ufunc is logaddexp2)
    assert abs(mpf(numerator) / denominator - exact) < 4 * float(np.finfo(np.longdouble).eps)


@pytest.mark.parametrize("dtype", [*FLOATS, np.longdouble])
@pytest.mark.parametrize("size", [1, 5, 100_000])
def test_no_floating_point_flag_is_raised(dtype, size):
    x = np.resize(np.array([-inf, -inf, -6e4, 0, inf, inf, math.nan], dtype), size)
    with np.errstate(all="raise"):
        assert logaddexp(x, x)[0] == -inf
        assert logaddexp(x, dtype(0))[0] == 0
        np.testing.assert_equal(float(logaddexp.reduce(x)), float(logaddexp.accumulate(x)[-1]))


@pytest.mark.parametrize("dtype", FLOATS)
def test_bits_do_not_depend_on_strides_or_threads(dtype):
    x, y = np.random.default_rng(0).standard_normal((2, 300_000)).astype(dtype)
    whole = logaddexp(x, y)
    for part in (slice(None, None, -1), slice(1, None, 3), slice(70_001, 70_018)):
        np.testing.assert_array_equal(logaddexp(x[part], y[part]), whole[part])


OPERAND_TYPES = st.sampled_from([*FLOATS, np.longdouble, bool, np.int8, np.uint16, np.int64, ">f4"])


@given(
    arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0),
    st.tuples(OPERAND_TYPES, OPERAND_TYPES),
    st.sampled_from("CF"),
    st.sampled_from([None, 1, 0.5]),
)
def test_shapes_and_types_are_numpys(shapes, dtypes, order, number):
    x, y = (
        (np.arange(math.prod(shape)) % 5).reshape(shape).astype(dtype, order=order)
        for shape, dtype in zip(shapes.input_shapes, dtypes, strict=True)
    )
    y = y if number is None else number
    result, expected = logaddexp(x, y), np.logaddexp(x, y)
    assert type(result) is type(expected)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert result.strides == expected.strides
    np.testing.assert_allclose(result.astype(float), expected.astype(float), rtol=0.01)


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


def test_a_python_float_beside_bfloat16():
    x = np.ones(2, bfloat16)
    assert logaddexp(0.5, x).dtype == logaddexp(x, 0.5).dtype == bfloat16
    assert logaddexp(x, 0.1, dtype=np.float64)[0] == logaddexp(1, 0.1)


def test_complex_is_refused():
    with pytest.raises(TypeError, match="not supported for the input types"):
        logaddexp(1j, 1)


@pytest.mark.parametrize("ufunc", UFUNCS)
def test_pickle_finds_the_same_ufunc(ufunc):
    assert pickle.loads(pickle.dumps(ufunc)) is ufunc


def test_another_thread_runs_during_a_call():
    x = np.zeros(1_000_000)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a call can let it run
    try:
        other.start()
        go.set()
        assert any(logaddexp(x, x, out=x) is x and ran.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
