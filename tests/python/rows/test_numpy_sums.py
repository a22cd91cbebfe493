"""NumPy's logsumexp beside SciPy's, and its logcumsumexp beside accumulate."""

import tracemalloc

import numpy as np
import pytest
import scipy.special
from reference import rounded_sum

from logaddexp import logcumsumexp, logsumexp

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
    ],
)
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
        (A + 0j, {}, TypeError, "complex128"),
        (np.array(["1"]), {}, TypeError, "real numbers"),
        (A, {"axis": 3}, np.exceptions.AxisError, "out of bounds"),
        (A, {"axis": 1.0}, TypeError, "float"),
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


def test_bad_input_to_a_sum():
    for keywords, error in [
        ({"axis": (1, -2)}, ValueError),
        ({"b": [1, 2]}, ValueError),
        ({"b": 1j}, TypeError),
        ({"where": A}, TypeError),
        ({"out": np.empty((), int)}, TypeError),
        ({"out": np.broadcast_to(0.0, ())}, ValueError),
    ]:
        with pytest.raises(error):
            logsumexp(A, **keywords)


def test_what_is_converted_keeps_the_digits_of_a_wider_result():
    assert abs(logsumexp(np.zeros(70_000, "e"), b=1 / 70_000, dtype="d")) < 1e-15
    assert logsumexp(np.float32([0]), b=2**200, out=np.empty(())) == rounded_sum(
        [0], float, [2**200]
    )
    assert logsumexp([-1e300], out=np.empty((), "f"), return_sign=True) == (-np.inf, 1)


def test_far_terms_break_a_tie_by_their_true_sign():
    assert logsumexp([1 + 2**-24, -1e4, -2e4], b=[1, -1, 5], out=np.empty((), "f")) == 1
    assert logsumexp([1 + 2**-24, -1e4, -2e4], b=[1, 1, -5], out=np.empty((), "f")) > 1
