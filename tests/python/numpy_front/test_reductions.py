"""The ufuncs' reduce and accumulate."""

import math
import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ml_dtypes import bfloat16
from mpmath import mp
from reference import LOGADDEXP, LOGADDEXP2, rounded, rounded_sum, ulp

from logaddexp import fast, logaddexp, logaddexp2, logsubexp, set_num_threads

inf, nan = math.inf, math.nan


pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("op", "ufunc"), [(LOGADDEXP, logaddexp), (LOGADDEXP2, logaddexp2)])
@given(values=st.lists(st.floats(-100, 100) | st.floats(-3, 0), min_size=1, max_size=12))
def test_reductions_are_correctly_rounded(op, ufunc, dtype, values):
    a = np.unique(np.array(values).astype(dtype).astype(float)).astype(dtype)
    expected = [rounded_sum(a[: i + 1], dtype, ln_base=op.ln_base) for i in range(len(a))]
    assert ufunc.accumulate(a).tolist() == expected
    assert ufunc.reduce(a) == ufunc.reduceat(a, [0])[0] == expected[-1]


@pytest.mark.parametrize(("far", "expected"), [(-inf, 2**23), (-1e30, 2**23 + 1), (0, 2**23 + 1)])
def test_a_far_term_decides_a_tie_in_base_2(far, expected):
    a = np.array([2**23 - 0.5, far, 2**23 - 0.5], np.float32)
    assert logaddexp2.reduce(a) == logaddexp2.accumulate(a)[-1] == expected


def test_no_axis_drifts():
    assert logaddexp.reduce(np.full((10**6, 2), -1000, "f")).tolist() == [np.float32(-986.1845)] * 2
    assert logaddexp.reduce(np.full((70_000, 2), -2, "e")).tolist() == [9.15625] * 2
    assert logaddexp.reduce(np.zeros((3000, 8, 8), "e"), (0, 2)).tolist() == [10.0859375] * 8
    assert logaddexp.reduceat(np.full((70_000, 2), -2, "e"), [0]).tolist() == [[9.15625] * 2]
    every_second = np.arange(20_000) % 2 == 0
    assert logaddexp.reduce(np.zeros(20_000, "e"), where=every_second) == 9.2109375


@pytest.mark.parametrize("ufunc", [logaddexp, logaddexp2])
def test_the_options_round_once(ufunc, dtype):
    a = np.random.default_rng(0).standard_normal((40, 9)).astype(dtype)
    where, ln_base = a > -1, (LOGADDEXP if ufunc is logaddexp else LOGADDEXP2).ln_base
    for wide in (dtype, np.float64):
        expected = [
            rounded_sum([2, *c[w]], wide, None, ln_base) for c, w in zip(a.T, where.T, strict=True)
        ]
        assert ufunc.reduce(a, where=where, initial=2, dtype=wide).tolist() == expected
        assert ufunc.reduce(a, 0, None, np.empty(9, wide), False, 2, where).tolist() == expected
        assert ufunc.accumulate(a, 0, wide)[-1].tolist() == ufunc.reduce(a, 0, wide).tolist()


def test_every_spelling_rounds_once():
    a = np.full((100_000, 2), -1000, "f")
    for out in (..., np.empty(2, ">f4")):
        assert logaddexp.reduce(a, out=out).tolist() == logaddexp.reduce(a).tolist()
    pair = np.array([-0.37756350523280824, -1.0911461176191954])
    for axis in (np.int64(0), (0,)):
        assert logaddexp.accumulate(pair, axis)[1] == rounded_sum(pair, float)
    assert logaddexp.reduce(np.float16([1]), initial=1e5, out=np.empty(())) == 1e5


def test_a_bad_axis_or_index_is_named():
    a = np.zeros(3)
    for call in (logaddexp.reduce, logaddexp.accumulate, partial(logaddexp.reduceat, indices=[0])):
        with pytest.raises(TypeError, match=r"axis must be an integer.*not float"):
            call(a, axis=0.0)
    with pytest.raises(ValueError, match="indices has masked elements"):
        logaddexp.reduceat(a, np.ma.array([0, 1], mask=[0, 1]))


class Tagged(np.ndarray):
    pass


@pytest.mark.parametrize(
    "call",
    [
        lambda f, a: f.reduce(a.astype(np.int16)),
        lambda f, a: f.reduce(a.astype(np.int16), dtype=np.float64, keepdims=True),
        lambda f, a: f.reduce(a.astype(">f8"), axis=-1),
        lambda f, a: f.reduce(a.astype(np.longdouble), axis=()),
        lambda f, a: f.reduce(a.view(Tagged), axis=1),
        lambda f, a: f.reduce(a.tolist(), initial=None),
        lambda f, a: f.reduce(a, out=(a[0],)),
        lambda f, a: f.reduce(a[0, 0]),
        lambda f, a: f.reduce(a, axis=2),
        lambda f, a: f.reduce(a, axis=(0, 0)),
        lambda f, a: f.reduce(a, out=np.empty(2)),
        lambda f, a: f.reduce(a, where=a),
        lambda f, a: f.reduce(a[:0], initial=None),
        lambda f, a: f.reduce(a + 0j),
        lambda f, a: f.accumulate(a.T, axis=1, dtype=np.float32),
        lambda f, a: f.accumulate(a.view(Tagged)),
        lambda f, a: f.accumulate(a, axis=None),
        lambda f, a: pickle.loads(pickle.dumps(f.reduce))(a),
    ],
)
def test_the_methods_behave_like_numpys(call):
    try:
        expected = call(np.logaddexp, np.arange(6.0).reshape(2, 3))
    except (TypeError, ValueError) as error:
        with pytest.raises(TypeError if isinstance(error, TypeError) else type(error)):
            call(logaddexp, np.arange(6.0).reshape(2, 3))
        return
    result = call(logaddexp, np.arange(6.0).reshape(2, 3))
    assert type(result) is type(expected)
    np.testing.assert_allclose(result, expected, rtol=4 * np.finfo(result.dtype).eps, strict=True)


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


def test_differences_do_not_drift(dtype):
    a = np.append(9, np.random.default_rng(0).standard_normal(300)).astype(dtype)
    expected = rounded_sum(a, dtype, [1] + [-1] * 300)
    columns = np.stack([a, a], axis=1)
    assert logsubexp.reduce(a) == logsubexp.reduce(a[1:], initial=9) == expected
    assert logsubexp.reduce(columns).tolist() == [expected] * 2
    assert logsubexp.reduceat(columns, [0]).tolist() == [[expected] * 2]
    assert logsubexp.reduce(a, where=a < 9, initial=9) == expected
    remainders = logsubexp.accumulate(columns)
    assert remainders[:2, 0].tolist() == [9, logsubexp(a[0], a[1])]
    assert remainders[-1, 0] == expected
    quickly = fast.logsubexp.accumulate(columns)[-1, 0]
    assert abs(float(quickly) - expected) <= 4 * ulp(expected, dtype)


def exact_remainders(row, dtype):
    """Each prefix of the others is taken from the first, and log1p keeps a small loss."""
    first, taken, results = float(row[0]), 0, [float(row[0])]
    for value in row[1:]:
        taken += mp.exp(mp.fsub(float(value), first, exact=True))
        results.append(rounded(first + mp.log1p(-taken), dtype) if taken <= 1 else nan)
    return results


REMAINDERS = {
    "normal": np.append(6.5, np.random.default_rng(0).standard_normal(300)),
    "a geometric tail": np.append(0, math.log(0.2) + math.log(0.8) * np.arange(400)),
    "a slow tail": np.append(0, math.log(0.02) + math.log(0.98) * np.arange(2500)),
    "a Poisson tail": [0] + [k * math.log(100) - 100 - math.lgamma(k + 1) for k in range(300)],
    "through 0": np.append(math.log(41), np.zeros(45)),
    "large": 1000 + np.append(4.5, np.random.default_rng(1).standard_normal(60)),
}


@pytest.mark.parametrize("name", REMAINDERS)
def test_each_remainder_is_rounded_once(name, dtype):
    a = np.array(REMAINDERS[name]).astype(dtype)
    expected = exact_remainders(a, dtype)
    np.testing.assert_array_equal(logsubexp.accumulate(a).astype(float), expected)
    columns = logsubexp.accumulate(np.stack([a, a], axis=1), out=np.empty((len(a), 2)))
    np.testing.assert_array_equal(columns[:, 1], exact_remainders(a, float))


def test_remainders_of_many_short_rows(dtype):
    p = np.random.default_rng(0).dirichlet(np.ones(3), 300)
    a = np.log(np.insert(p, 0, 1, axis=1)).astype(dtype)
    expected = [exact_remainders(row, dtype) for row in a]
    np.testing.assert_array_equal(logsubexp.accumulate(a, 1).astype(float), expected)


def test_remainders_beside_huge_masks():
    for mask in (-1e30, np.finfo(float).min):
        np.testing.assert_equal(logsubexp.accumulate([mask] * 4), [mask, -inf, nan, nan])
        np.testing.assert_equal(logsubexp.accumulate([0, mask, mask]), [0.0, -0.0, -0.0])
    assert logsubexp.accumulate(np.empty((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("a", "expected"),
    [([1, 0, 1], nan), ([1, -inf, 1], -inf), ([inf, 1, 2], inf), ([inf, 1, inf], nan),
     ([-inf, -inf, -inf], -inf), ([-inf, -inf, 0], nan)],
)  # fmt: skip
def test_special_values_in_a_difference(a, expected):
    results = logsubexp.reduce(a), logsubexp.accumulate(a)[-1], logsubexp.reduceat(a, [0])[0]
    np.testing.assert_equal(results, (expected,) * 3)


def test_differences_have_no_identity_and_no_order_of_axes():
    assert logsubexp.identity is None
    with pytest.raises(ValueError, match="no identity"):
        logsubexp.reduce([])
    with pytest.raises(ValueError, match="not reorderable"):
        logsubexp.reduce(np.ones((2, 2)), axis=None)


@pytest.mark.parametrize("method", ["reduce", "accumulate"])
@pytest.mark.parametrize("given", [np.float32, np.float64, bfloat16, np.int8])
def test_a_dtype_of_bfloat16_casts_first(method, given):
    values = (4 * np.random.default_rng(0).standard_normal(50)).astype(given)
    try:
        getattr(np.logaddexp, method)(values, dtype=bfloat16)
    except TypeError:
        pytest.skip("this NumPy finds no such loop for its own ufunc either")
    result = getattr(logaddexp, method)(values, dtype=bfloat16)
    assert result.dtype == bfloat16
    assert float(np.ravel(result)[-1]) == rounded_sum(values.astype(bfloat16), bfloat16)
