"""The switch in SciPy and NumPy."""

import inspect
import itertools
import pickle
import warnings
from functools import partial

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.special
import scipy.stats
from reference import mp, mpf
from scipy.special import log_softmax as taken_by_name

import logaddexp

# e^x + e^y is nearly 1, so the originals lose most of the result's digits.
PAIR = np.array([-0.5, -0.9327521295671886])
TOTAL = mp.log(mp.exp(PAIR[0]) + mp.exp(PAIR[1]))
PAIR2 = np.array([-0.5, -1.771553303163612])
TOTAL2 = mp.log(mpf(2) ** PAIR2[0] + mpf(2) ** PAIR2[1], 2)
LOGITS = np.array([0.0, -50])
IN_A_PARTIAL = partial(taken_by_name, LOGITS)

CALLS = {
    "logsumexp": (lambda: scipy.special.logsumexp(PAIR), TOTAL),
    "on an axis": (lambda: scipy.special.logsumexp([PAIR.tolist()], 1)[0], TOTAL),
    "with a number": (lambda: scipy.special.logsumexp(PAIR, b=-1.0, return_sign=True)[0], TOTAL),
    "mean": (lambda: scipy.special.logsumexp(np.tile(PAIR, 1024), b=2.0**-10), TOTAL),
    "softmax": (lambda: scipy.special.softmax([0.1, -600])[1], 1 / (1 + mp.exp(mpf(0.1) + 600))),
    "by name": (lambda: taken_by_name(LOGITS)[0], -mp.log1p(mp.exp(-50))),
    "in a partial": (lambda: IN_A_PARTIAL()[0], -mp.log1p(mp.exp(-50))),
    "logaddexp": (lambda: np.logaddexp(*PAIR), TOTAL),
    "logaddexp2": (lambda: np.logaddexp2(*PAIR2), TOTAL2),
    "reduce": (lambda: np.logaddexp.reduce(PAIR), TOTAL),
    "reduce in base 2": (lambda: np.logaddexp2.reduce(PAIR2[None], -1)[0], TOTAL2),
    "accumulate": (lambda: np.logaddexp.accumulate(PAIR)[1], TOTAL),
    "Dask": (lambda: np.logaddexp(da.from_array(PAIR[:1]), PAIR[1]).compute()[0], TOTAL),
}


@pytest.mark.parametrize(("call", "exact"), CALLS.values(), ids=CALLS)
def test_results_are_correctly_rounded_only_while_it_is_on(call, exact):
    before = call()
    with logaddexp.patch():
        assert call() == float(exact) != before
    assert call() == before


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("columns", [1, 2, 40])
def test_a_reduction_is_rounded_once_in_any_batch(dtype, columns):
    column = np.random.default_rng(0).normal(-7, 1, 600).astype(dtype)
    exact = mp.log(mp.fsum(mp.exp(float(x)) for x in column))
    with logaddexp.patch():
        sums = np.logaddexp.reduce(np.repeat(column[:, None], columns, 1))
    assert sums.dtype == dtype and sums.tolist() == [dtype(float(exact))] * columns


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("method", ["reduce", "accumulate"])
@pytest.mark.parametrize("name", ["logaddexp", "logaddexp2"])
def test_no_size_or_layout_changes_a_bit(name, method, dtype):
    random = np.random.default_rng(0)
    numbers = [-np.inf, -np.inf, np.inf, -0.0, -800, *PAIR, *PAIR2, *random.normal(size=20)]
    ours = getattr(getattr(logaddexp, name), method)
    with logaddexp.patch():
        theirs = getattr(getattr(np, name), method)
        for shape in [(1,), (9,), (1100,), (2, 3), (30, 2), (2, 3, 4), (1, 5, 1, 2), (3000, 2)]:
            x = random.choice(numbers, shape).astype(dtype)
            views = x, x.T, x[::-1], np.broadcast_to(x[:1], shape)
            for view, axis in itertools.product(views, range(-1, x.ndim)):
                found, expected = theirs(view, axis), ours(view, axis)
                assert (type(found), found.shape) == (type(expected), expected.shape)
                assert found.tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("special", [-np.inf, np.inf, np.nan])
def test_a_stacked_difference_has_the_bits_of_any_weighted_sum(special, dtype):
    numbers = np.array([0.0, -0.0, 1, 1 + 2**-10, -800, -6e4, 6e4, 1e-7, *PAIR], dtype)
    pairs = [*itertools.product(numbers, [*numbers, special]), (special, 0), (-np.inf, special)]
    a = np.array(pairs, dtype).T
    b = np.ones_like(a) * np.array([[1], [-1]], dtype)
    with logaddexp.patch(), np.errstate(all="raise"):
        found = scipy.special.logsumexp(a, 0, b, return_sign=True)
    expected = logaddexp.logsumexp(a, 0, b, return_sign=True)
    assert [each.tobytes() for each in found] == [each.tobytes() for each in expected]
    i = 2 * 11 + 3
    assert (found[0][i], found[1][i]) == (dtype(float(mp.log(mp.exp(1 + 2**-10) - mp.e))), -1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("count", [0, 5, 1000])
@pytest.mark.parametrize("name", ["logaddexp", "logaddexp2"])
def test_reduceat_has_the_bits_of_the_inner_loop(name, count, dtype):
    random = np.random.default_rng(0)
    numbers = [-np.inf, -np.inf, np.inf, -0.0, -800, *PAIR, *PAIR2, *random.normal(size=20)]
    x = random.choice(numbers, 4 * count + 10).astype(dtype)
    starts = np.cumsum(random.integers(-1, 9, count)) % x.size
    with logaddexp.patch():
        method = getattr(np, name).reduceat
        assert method(x, starts).tobytes() == method(x, starts, axis=0).tobytes()
        for bad in (-1, x.size):
            with pytest.raises(IndexError):
                method(x, np.append(starts, bad))
        sums = np.logaddexp.reduceat(np.tile(PAIR, count + 1), np.arange(count + 1) * 2)
    assert sums.tolist() == [float(TOTAL)] * (count + 1)


def test_at_rounds_after_each_term_on_every_route():
    indices, terms = np.array([0, -2, 1, 1]), np.array([PAIR[0], PAIR[1], 0, 0])
    with logaddexp.patch():
        for given in [(indices, terms), (indices.tolist(), terms), (indices[None], terms[None])]:
            sums = np.full(2, -np.inf)
            assert np.logaddexp.at(sums, *given) is None
            assert sums.tolist() == [float(TOTAL), float(mp.log(2))]
        np.logaddexp2.at(sums := np.zeros(2), np.array([1, 0]), sums)  # the terms are read first
        assert sums.tolist() == [1, 1]
        for bad in (2, -3):
            with pytest.raises(IndexError):
                np.logaddexp.at(sums, np.array([0, bad]), PAIR)
        assert sums.tolist() == [1, 1]


class Subclass(np.ndarray):
    pass


def operands():
    table = np.array([[1, 2, 0], [0, 3, 1]])
    yield from (table.astype(code) for code in [*"?bBiIlLefdgFDO", ">f8"])
    floats = table.astype(np.float32)
    yield from (floats.T, floats[0], floats[:0], floats[:, :0], floats[0, 0], floats[0, 0, ...])
    yield from (2, 2.5, True, 1j, 10**30, "2", None, [], table.tolist(), (1.5, 2), [[1], [1, 2]])
    yield from (np.ma.masked_equal(floats, 3), floats.view(Subclass), floats.view(np.matrix))
    yield from (pd.Series(floats[0]), pd.DataFrame(floats))


def outcome(call):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return call()
        except Exception as error:
            return error


def check_alike(found, expected, label):
    assert type(found) is type(expected), label
    if isinstance(expected, Exception):
        assert str(found) == str(expected), label
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            check_alike(*pair, label)
    else:
        found, expected = np.asanyarray(found), np.asanyarray(expected)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape), label
        assert np.array_equal(np.ma.getmask(found), np.ma.getmask(expected)), label
        wide = [np.asarray(each).astype(complex) for each in (found, expected)]
        assert np.allclose(*wide, 4e-3, 4e-3, equal_nan=True), label


def check_all_alike(calls):
    expected = list(map(outcome, calls))
    with logaddexp.patch():
        for call, before in zip(calls, expected, strict=True):
            check_alike(outcome(call), before, call)


AXES = [None, 0, -1, 2, (0, 1), (), (0, 0), [0], np.int8(0), True, 0.0]


@pytest.mark.parametrize("name", ["logsumexp", "softmax", "log_softmax"])
def test_scipys_types_shapes_and_errors_stay(name):
    function = getattr(scipy.special, name)
    check_all_alike([partial(function, x, axis) for x in operands() for axis in AXES])


def test_they_stay_with_weights_and_options():
    options = [{}, {"axis": 0, "keepdims": True}, {"return_sign": True}]
    some = [np.ones((2, 3), np.float32), np.arange(3, dtype=np.int8), 2.5, np.float16(2)]
    pairs = [*itertools.product(some, operands()), *itertools.product(operands(), [0.5, 2, -1.0])]
    calls = [partial(scipy.special.logsumexp, a, b=b, **own) for a, b in pairs for own in options]
    check_all_alike([*calls, partial(scipy.special.logsumexp, PAIR, where=True)])


def test_numpys_types_shapes_and_errors_stay():
    def method(name, *arguments, **keywords):
        return getattr(np.logaddexp, name)(*arguments, **keywords)

    options = [{}, *({"axis": axis} for axis in AXES), {"dtype": np.float32}, {"dtype": int}]
    options += [{"keepdims": True}, {"initial": 1}, {"initial": None}]
    options += [{"where": [True, False, True]}, {"where": np.ma.masked_equal([True] * 3, False)}]
    outs = [np.zeros(3, np.float32), np.zeros(3, int), np.zeros(3).view(Subclass), np.zeros(4)]
    options += [{"out": out} for out in outs]
    cases = itertools.product(["reduce", "accumulate"], operands(), options)
    calls = [partial(method, name, x, **own) for name, x, own in cases]
    check_all_alike(calls + [partial(np.logaddexp, x, 1) for x in operands()])


def test_scipy_may_pass_complex_numbers_to_itself():
    with logaddexp.patch():
        found = scipy.stats.truncnorm(1, 3).cdf(2)
    assert found == pytest.approx(float((mp.ncdf(2) - mp.ncdf(1)) / (mp.ncdf(3) - mp.ncdf(1))))


def test_functions_keep_their_identity_and_description():
    def describe():
        functions = scipy.special.logsumexp, np.logaddexp
        source, signature = inspect.getsource(functions[0]), inspect.getfullargspec(functions[0])
        return functions, pickle.dumps(functions), source, signature

    before = describe()
    with logaddexp.patch():
        assert describe() == before
        assert pickle.loads(pickle.dumps(np.logaddexp.reduce))(PAIR) == float(TOTAL)


def test_numba_compiles_numpys_ufunc():
    numba = pytest.importorskip("numba")
    with logaddexp.patch():
        assert numba.njit(lambda x, y: np.logaddexp(x, y))(0.0, 0.0) == float(mp.log(2))


def test_another_packages_replacement_is_left_alone(monkeypatch):
    monkeypatch.setattr(scipy.special, "logsumexp", lambda a: "theirs")
    monkeypatch.setattr(np, "logaddexp", logaddexp.logaddexp2)
    with logaddexp.patch():
        assert (scipy.special.logsumexp(PAIR), np.logaddexp(1, 1)) == ("theirs", 2)
