"""NumPy's logsumexp beside SciPy's, and its logcumsumexp beside accumulate."""

import math
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
import scipy.special
from mpmath import mp
from reference import rounded_sum, ulp

from logaddexp import logaddexp, logcumsumexp, logmatmulexp, logsumexp

A = np.arange(24.0).reshape(2, 3, 4) / 7


@pytest.mark.parametrize(
    "call",
    [
        lambda f: f(A),
        lambda f: f(A, 1),
        lambda f: f(A, (0, -1), None, True),
        lambda f: f(A, np.int64(2), A[0, 0] - 0.2, False, True),
        lambda f: f(A[0, 0], -1, A),
        lambda f: f(A.astype("f"), b=0.1),
        lambda f: f(A.astype("f"), b=[1, 2, 3, 4]),
        lambda f: f(A.astype("e"), 0, A.astype("f")),
        lambda f: f(A.astype(np.int8), 0),
        lambda f: f(A.astype(">f4")[:, ::-1], 1),
        lambda f: f(A.astype(np.longdouble), 1, -A, return_sign=True),
        lambda f: f(np.frombuffer(b"." + A.tobytes(), offset=1)),
        lambda f: f([[1, 2], [3, 4]], axis=0),
        lambda f: f([True, False]),
        lambda f: f(3.0),
        lambda f: f(3, keepdims=True),
        lambda f: f(A, return_sign=True),
        lambda f: f(A + 1j * A**2, (0, 2)),
        lambda f: f((A + 1j * A).astype("F"), 1, A.astype("f"), True, True),
        lambda f: f(A.astype("f"), 0, 2j),
        lambda f: f([0.0, -1 + np.pi * 1j]),
        lambda f: f([-np.inf, complex(-np.inf, 1)]),
        lambda f: f(np.empty((0, 2), complex), 0),
    ],
)
@pytest.mark.filterwarnings("ignore:::scipy")
def test_calls_behave_like_scipys(call):
    results, expected = call(logsumexp), call(scipy.special.logsumexp)
    for pair in zip(
        *(r if isinstance(r, tuple) else (r,) for r in (results, expected)), strict=True
    ):
        assert type(pair[0]) is type(pair[1])
        np.testing.assert_allclose(*pair, rtol=9 * np.finfo(pair[0].dtype).eps, strict=True)


def test_where_drops_any_term():
    a = np.array([[1, np.nan, np.inf], [2, 3, np.nan]])
    where = np.isfinite(a)
    assert logsumexp(a, 1, where=where).tolist() == [1, rounded_sum([2, 3], float)]
    assert logsumexp(a, 0, a, where=where)[1:].tolist() == [rounded_sum([3], float, [3]), -np.inf]
    assert logsumexp(np.zeros(20_000, "e"), where=np.arange(20_000) % 2 == 0) == 9.2109375


def test_a_wider_type_rounds_once_and_copies_nothing(dtype):
    a = np.resize(A.astype(dtype), 24_000)
    expected = rounded_sum(a[:24], float, [1000] * 24)
    tracemalloc.start()
    results = logsumexp(a, dtype=float), logsumexp(a, where=True, out=np.empty(()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert results == (expected, expected)
    assert peak < a.nbytes / 4
    assert logcumsumexp(a, dtype=float)[-1] == expected


def test_a_narrower_type_casts_first():
    assert logsumexp([1 + 1e-9, 1], b=[1, -1], dtype="f") == -np.inf


@pytest.mark.parametrize("kind", ["f", "d", "g"])
def test_scans(kind):
    a = A.astype(kind)
    np.testing.assert_allclose(
        logcumsumexp(a), np.logaddexp.accumulate(a.ravel()), 1e-6, strict=True
    )
    expected = np.logaddexp.accumulate(a[:, ::-1], 1)[:, ::-1]
    assert logcumsumexp(a, -2, reverse=True, out=a) is a
    np.testing.assert_allclose(a, expected, 1e-6)


@pytest.mark.parametrize("function", [logsumexp, logcumsumexp])
@pytest.mark.parametrize(
    ("a", "keywords", "error", "text"),
    [
        (A + 0j, {"dtype": float}, TypeError, "dtype must be complex"),
        (np.array(["1"]), {}, TypeError, "a must hold numbers"),
        (scipy.sparse.eye_array(2), {}, TypeError, "a must hold numbers.*dia_array"),
        (A, {"axis": 2**70}, np.exceptions.AxisError, "out of bounds"),
        (A, {"axis": (0, 1.0)}, TypeError, "axis must be an integer"),
        (A, {"axis": 3}, np.exceptions.AxisError, "out of bounds"),
        (A, {"axis": 1.0}, TypeError, "axis must be an integer.*not float"),
        (A, {"dtype": int}, TypeError, "dtype"),
        (A, {"mode": "quick"}, ValueError, "unknown mode"),
        (A, {}, ValueError, "out has shape"),
    ],
)
def test_bad_input(function, a, keywords, error, text):
    out = np.zeros(5)
    with pytest.raises(error, match=text):
        function(a, out=out, **keywords)
    assert not out.any()


@pytest.mark.parametrize(
    ("keywords", "error", "text"),
    [
        ({"axis": (1, -2)}, ValueError, "names an axis twice"),
        ({"b": [1, 2]}, ValueError, r"b has shape \(2,\).* \(2, 3, 4\) of a"),
        ({"b": "1"}, TypeError, "b must hold numbers"),
        ({"b": 10**400}, OverflowError, "b holds an integer"),
        ({"b": 1j, "out": np.empty(())}, TypeError, "out has the type float64"),
        ({"where": A}, TypeError, "where must hold bools"),
        ({"where": "yes"}, TypeError, "where must hold bools"),
        ({"where": A[None] > 0}, ValueError, r"where has shape \(1, 2, 3, 4\)"),
        ({"where": [True, False]}, ValueError, r"where has shape \(2,\)"),
        ({"out": np.empty((), int)}, TypeError, "out has the type int64"),
        ({"out": [0.0]}, TypeError, "out must be a NumPy array"),
        ({"out": np.broadcast_to(0.0, ())}, ValueError, "out is read-only"),
    ],
)
def test_bad_input_to_a_sum(keywords, error, text):
    with pytest.raises(error, match=text):
        logsumexp(A, **keywords)


def test_the_highest_ranks():
    a = np.zeros((1,) * 63 + (2,))
    assert logsumexp(a, b=a + 1, where=a == 0) == logcumsumexp(a, -1).max() == math.log(2)
    assert logmatmulexp(a[0], np.zeros(2)).item() == math.log(2)
    with pytest.raises(ValueError, match=r"a has 64 axes.* at most 63"):
        logmatmulexp(a, np.zeros(2))


@pytest.mark.parametrize("b", [1e-50, 1e-5, 0.1, 70_001, 1e300, 2**24 + 1, 2**64 + 1, 10**300])
def test_a_number_that_is_a_weight_keeps_its_value(dtype, b):
    result = logsumexp(np.array([-1, -2], dtype), b=b)
    exact = mp.log(b * (mp.exp(-1) + mp.exp(-2)))
    assert result.dtype == dtype
    assert abs(float(result) - exact) <= ulp(exact, dtype) / 2


def test_a_scalar_weight_keeps_its_value_beside_a_narrower_dtype():
    result = logsumexp([-1, -2], b=np.float64(1e-50), dtype=np.float32)
    assert result == rounded_sum([-1, -2], np.float32, [1e-50] * 2)


def test_a_small_weight_undoes_a_long_sum():
    assert logsumexp(np.zeros(100_000, "e"), b=1e-5) == 0


@pytest.mark.parametrize(
    "b",
    [
        np.array([2**62 + 1, -(2**62), 2]),
        np.array([-(2**63), 2**63 - 1, 4]),
        [2**63 + 5, -(2**62), -(2**62) - 2],
        [10**40 + 3, -(10**40)],
        [(-1) ** k * math.comb(200, k) + 3 * (k == 100) for k in range(201)],
    ],
)
def test_integers_that_are_weights_keep_their_values(b):
    a = np.zeros((2, len(b)))
    assert logsumexp(a, 1, b).tolist() == [math.log(3)] * 2
    assert logsumexp(a, 1, b, True, True)[1].tolist() == [[1]] * 2
    assert logsumexp(a[0], b=b, dtype="e") == np.float16(math.log(3))


def test_byte_swapped_arrays(dtype):
    swapped = np.dtype(dtype).newbyteorder()
    plain = np.array([1, 2, 3], dtype)
    expected = rounded_sum([1, 2, 3], dtype)
    for a in (plain, plain.astype(swapped)):
        for call, shape in [
            (lambda out, a=a: logsumexp(a, out=out), ()),
            (lambda out, a=a: logsumexp(a, b=np.ones(3, dtype).astype(swapped), out=out), ()),
            (lambda out, a=a: logcumsumexp(a, out=out), 3),
            (lambda out, a=a: logaddexp.reduce(a, out=out), ()),
            (lambda out, a=a: logaddexp.accumulate(a, out=out), 3),
        ]:
            for out in (None, np.zeros(shape, swapped)):
                assert np.ravel(call(out)).astype(float)[-1] == expected
        zeros, out = np.zeros(3, swapped), np.zeros((), swapped)
        assert logmatmulexp(a, zeros, out=out).astype(float) == pytest.approx(expected, 1e-15)
        assert (logaddexp(a, a, out=zeros).astype(dtype) == logaddexp(plain, plain)).all()
        assert logsumexp(a, dtype=swapped) == expected


@pytest.mark.parametrize("dtype", [np.complex128, np.longdouble, np.clongdouble])
def test_numpys_arithmetic(dtype):
    a = (A + 1j * A**2 if np.dtype(dtype).kind == "c" else A).astype(dtype)
    powers = np.exp(a)
    for ours, expected in [
        (logsumexp(a, 1, where=A > 1), powers.sum(1, where=A > 1)),
        (logcumsumexp(a), powers.cumsum()),
        (logcumsumexp(a, 1, reverse=True), powers[:, ::-1].cumsum(1)[:, ::-1]),
        (logmatmulexp(a, a[0].T), powers @ powers[0].T),
        (logmatmulexp(a[0, 0], a.mT), powers[0, 0] @ powers.mT),
        (logmatmulexp(a, a[0, 0]), powers @ powers[0, 0]),
    ]:
        np.testing.assert_allclose(np.exp(ours), expected, 1e-13, strict=True)
    assert float(logsumexp(np.array([0, -50], dtype)).real) == pytest.approx(
        math.exp(-50), 1e-15, 0
    )


def test_what_is_converted_keeps_the_digits_of_a_wider_result():
    assert abs(logsumexp(np.zeros(70_000, "e"), b=1 / 70_000, dtype="d")) < 1e-15
    assert logsumexp(np.float32([0]), b=2**200, out=np.empty(())) == rounded_sum(
        [0], float, [2**200]
    )
    assert logsumexp([-1e300], out=np.empty((), "f"), return_sign=True) == (-np.inf, 1)


def test_far_terms_break_a_tie_by_their_true_sign():
    assert logsumexp([1 + 2**-24, -1e4, -2e4], b=[1, -1, 5], out=np.empty((), "f")) == 1
    assert logsumexp([1 + 2**-24, -1e4, -2e4], b=[1, 1, -5], out=np.empty((), "f")) > 1
