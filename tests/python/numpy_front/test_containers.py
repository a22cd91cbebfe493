"""Whatever holds the numbers gives the results of a plain array, less what it masks."""

import warnings

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy import inf, nan
from numpy.testing import assert_array_equal
from reference import rounded_sum

from logaddexp import logaddexp, logcumsumexp, logmatmulexp, logsubexp, logsumexp

pytestmark = pytest.mark.filterwarnings("error")

DATA = np.array([[9.0, 50, -2], [1, 2, 3], [70, 0, 60]])
HIDDEN = DATA >= 50
MASKED = np.ma.array(DATA, mask=HIDDEN)
FILLED = MASKED.filled(-inf)
FRAME = pd.DataFrame(DATA)


class Tagged(np.ndarray):
    pass


class Variable:
    """As netCDF's."""

    def __array__(self, dtype=None, copy=None):
        return MASKED


with warnings.catch_warnings():
    warnings.simplefilter("ignore", PendingDeprecationWarning)
    MATRIX = np.matrix(DATA)

CONTAINERS = {
    "masked": (MASKED, FILLED),
    "masked NaN": (np.ma.masked_invalid(np.where(HIDDEN, nan, DATA)), FILLED),
    "masked integers": (MASKED.astype(int), FILLED),
    "masked, swapped": (MASKED.astype(">f8"), FILLED),
    "nothing masked": (np.ma.array(DATA), DATA),
    "list of masked": (list(MASKED), FILLED),
    "lists with np.ma.masked": ([list(row) for row in MASKED], FILLED),
    "list of lazy masked": (list(da.from_array(MASKED, 2)), FILLED),
    "matrix": (MATRIX, DATA),
    "subclass": (DATA.view(Tagged), DATA),
    "frame": (FRAME, DATA),
    "nullable frame": (FRAME.astype("Float64").mask(HIDDEN), FILLED),
    "full nullable frame": (FRAME.astype("Float64"), DATA),
    "mixed frame": (FRAME.astype({0: "Int64", 1: "Float32", 2: "Int8"}).mask(HIDDEN), FILLED),
    "nullable series": (pd.Series(pd.arrays.FloatingArray(DATA[0], HIDDEN[0])), FILLED[0]),
    "nullable array": (pd.arrays.IntegerArray(DATA[0].astype(int), HIDDEN[0]), FILLED[0]),
    "xarray": (xr.DataArray(DATA), DATA),
    "__array__": (Variable(), FILLED),
}


FUNCTIONS = {
    "sum": lambda a: logsumexp(a, -1),
    "signed sum": lambda a: logsumexp(a, None, [1, -1, 1], return_sign=True),
    "scan": lambda a: logcumsumexp(a, -1, reverse=True),
    "left product": lambda a: logmatmulexp(a, DATA),
    "right product": lambda a: logmatmulexp(DATA, a),
}
METHODS = {
    "reduce": lambda a: logaddexp.reduce(a),
    "difference": lambda a: logsubexp.reduce(a),
    "accumulate": lambda a: logaddexp.accumulate(a),
    "reduceat": lambda a: logaddexp.reduceat(a, [0, 1, 0]),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("function", FUNCTIONS)
def test_functions(function, container):
    result, expected = map(FUNCTIONS[function], CONTAINERS[container])
    assert type(result) is type(expected)
    assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("method", METHODS)
def test_methods(method, container):
    held, plain = CONTAINERS[container]
    if container == "xarray":
        with pytest.raises((NotImplementedError, TypeError), match=r"method for ufunc|DataArray"):
            METHODS[method](held)
        return
    result = METHODS[method](held)
    assert not np.ma.is_masked(result)
    assert_array_equal(np.ravel(np.asarray(result, float)), np.ravel(METHODS[method](plain)))


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_terms_of_at(container):
    held, plain = CONTAINERS[container]
    totals = np.zeros((2, 2, *plain.shape[1:]))
    logaddexp.at(totals[0], [0, 1, 0], held)
    logaddexp.at(totals[1], [0, 1, 0], plain)
    assert_array_equal(*totals)


@pytest.mark.parametrize("container", CONTAINERS)
def test_weights(container):
    held, plain = CONTAINERS[container]
    a = np.where(plain == -inf, nan, 0.5)
    assert_array_equal(logsumexp(a, -1, held), logsumexp(a, -1, np.where(plain == -inf, 0, plain)))


def test_a_frame_of_bools_and_floats():
    assert logsumexp(pd.DataFrame({"a": [2.0], "b": [True]})) == rounded_sum([2, 1], float)


def test_a_masked_term_is_dropped(dtype):
    assert logsumexp(np.ma.masked_invalid([0, nan, 1])) == rounded_sum([0, 1], float)
    a = np.ma.array(np.array([-1, 50, -2], dtype), mask=[0, 1, 0])
    results = logsumexp(a), logcumsumexp(a)[-1], logaddexp.reduce(a), logaddexp.accumulate(a)[-1]
    assert [float(each) for each in results] == [rounded_sum([-1, -2], dtype)] * 4
    assert logsumexp(a[1:2]) == logsumexp(np.ma.masked) == -inf


@pytest.mark.parametrize("dtype", [float, np.longdouble])
def test_a_masked_where_is_false(dtype):
    a, where = DATA.astype(dtype), np.ma.array(np.ones((3, 3), bool), mask=HIDDEN)
    assert_array_equal(logsumexp(a, 1, where=where), logsumexp(a, 1, where=~HIDDEN))
    assert_array_equal(logaddexp.reduce(a, where=where), logaddexp.reduce(a, where=~HIDDEN))
    assert logsumexp(a[0], where=pd.array([True, None, False])) == 9


def test_a_masked_factor_drops_any_other():
    values = [nan, inf, -inf, 1]
    a = np.ma.array([[x, 0] for x in [*values, 5]], mask=[[0, 0]] * 4 + [[1, 0]])
    expected = [[nan, nan, nan, nan, 0], [nan, inf, nan, inf, 0], [nan, nan, 0, 0, 0]]
    expected += [[nan, inf, 0, rounded_sum([2, 0], float), 0], [0] * 5]
    np.testing.assert_allclose(logmatmulexp(a, a.T), expected, 1e-15, 1e-15)
    assert logmatmulexp(a[4], a[0]) == 0


def test_a_masked_out_is_unmasked():
    for function in (
        lambda out: logcumsumexp(DATA, 0, out=out),
        lambda out: logaddexp.accumulate(DATA, out=out),
    ):
        out = MASKED.copy()
        assert function(out) is out
        assert out.tolist() == logcumsumexp(DATA, 0).tolist()


def test_a_pair_is_masked_if_either_operand_is(ufunc):
    for result, expected, hidden in [
        (ufunc(MASKED, -3), ufunc(DATA, -3), HIDDEN),
        (ufunc(80, da.from_array(MASKED, 2)).compute(), ufunc(80, DATA), HIDDEN),
        (ufunc.outer(MASKED, [-3]), ufunc(DATA, -3)[..., None], HIDDEN[..., None]),
    ]:
        assert result.tolist() == np.ma.array(expected, mask=hidden).tolist()
    assert ufunc(CONTAINERS["nullable series"][0], -3).isna().tolist() == [False, True, False]


@pytest.mark.parametrize("name", ["b", "where"])
def test_labels_that_do_not_line_up_are_refused(name):
    a = xr.DataArray(DATA, {"i": [0, 1, 2], "j": [0, 1, 2]})
    series = FRAME[0]
    for values, other, text in [
        (a, a.T, "has the dimensions"),
        (a, a[:, 0], "has the dimensions"),
        (a, a[:, ::-1], "has the labels of a in another order"),
        (series, series[::-1], "has the labels of a in another order"),
    ]:
        with pytest.raises(ValueError, match=f"{name} {text}"):
            logsumexp(values, **{name: other > 1})
    assert logsumexp(a, **{name: a[0] > 1}) == logsumexp(DATA[:, :2])
