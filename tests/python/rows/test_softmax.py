"""What is particular to log_softmax and softmax. conformance/test_rows.py has the rest."""

import math
import pickle
import tracemalloc
from functools import partial

import dask.array as da
import numpy as np
import pytest
import scipy.special
import torch
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from torch.testing import assert_close

import logaddexp
import logaddexp.torch

inf = math.inf
X = 3 * np.random.default_rng(0).standard_normal((4, 5, 6))


@pytest.fixture(params=["log_softmax", "softmax"])
def name(request):
    return request.param


@pytest.mark.parametrize(
    ("row", "first"),
    [([-3e9] * 3, -1.0986123), ([2e4] * 3, -1.0986123), ([30, 5, 4], -1.8997033e-11)],
)
def test_rows_that_a_subtraction_gets_wrong(front, row, first):
    result = front.run(lambda f, x: f.log_softmax(x, 0), np.float32(row))
    assert result[0] == np.float32(first)


def test_the_gradient_of_a_likely_term():
    x = torch.tensor([45, 1], dtype=torch.float64, requires_grad=True)
    other = float(1 / (1 + mp.exp(44)))
    for function in (logaddexp.torch.log_softmax, logaddexp.torch.softmax):
        assert_allclose(*torch.autograd.grad(function(x, 0)[0], x), [other, -other], 4e-16)


def test_a_row_of_masks_has_gradients_of_zero(name):
    x = torch.tensor([[-inf, -inf], [1, math.nan]], requires_grad=True)
    result = getattr(logaddexp.torch, name)(x, 1, where=torch.tensor([[True], [False]]))
    assert result.tolist() == [[0 if name == "softmax" else -inf] * 2] * 2
    assert torch.autograd.grad(result, x, torch.full((2, 2), inf))[0].tolist() == [[0, 0]] * 2


@pytest.mark.parametrize("axis", [None, (), (0, 2), (-1, 1)])
def test_any_axes(name, axis):
    assert_allclose(
        getattr(logaddexp, name)(X, axis), getattr(scipy.special, name)(X, axis), 1e-13, 1e-15
    )


def test_no_axes_and_no_terms(front, name):
    def call(library, x):
        return getattr(library, name)(x, 0)

    assert_array_equal(
        front.run(call, np.array(3.0)), np.array(name == "softmax", float), strict=True
    )
    assert front.run(call, np.ones((0, 2))).shape == (0, 2)


@pytest.mark.parametrize("dtype", [np.longdouble, complex, int, ">f4"])
def test_types_without_a_kernel(name, dtype):
    x = (X + 1j * X[::-1] if dtype is complex else X).astype(dtype)
    ours, scipys = (getattr(library, name)(x, 1) for library in (logaddexp, scipy.special))
    assert ours.dtype == scipys.dtype.newbyteorder("=")
    assert_allclose(ours, scipys, 1e-5, 1e-6)


def test_a_masked_element_is_dropped(name):
    function = getattr(logaddexp, name)
    for x in (X, X.astype(np.longdouble)):
        assert_array_equal(function(np.ma.masked_less(x, 0), 1), function(x, 1, where=X >= 0))
        assert_allclose(function(x, 1, where=X >= 0), function(np.where(X < 0, -inf, X), 1), 1e-14)


def test_out(name):
    function, x = getattr(logaddexp, name), X.astype(np.float32)
    wide = np.empty(x.shape)
    assert function(x, 1, out=wide) is wide
    assert_array_equal(wide, function(x, 1, dtype=float))
    assert_array_equal(function(x, 1), function(x, 1, out=x))
    with pytest.raises(ValueError, match="temperature"):
        function(X, temperature=0, out=x)
    assert_array_equal(x, function(X.astype(np.float32), 1))


def test_numpy_allocates_only_the_result(name):
    x = np.ones((500, 1000), np.float16)
    tracemalloc.start()
    result = getattr(logaddexp, name)(x.T, 0, where=np.arange(500) > 3, temperature=2, dtype="f")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.05 * result.nbytes


@pytest.mark.parametrize("axis", [None, 1, (0, 2)])
def test_dask_is_lazy_and_changes_no_bit(name, axis):
    function, where = getattr(logaddexp, name), X[0] > -2
    for mask in (None, where, da.from_array(where, 2)):
        lazy = function(da.from_array(X, (3, 2, 4)), axis, where=mask, temperature=0.7, dtype="f")
        assert isinstance(lazy, da.Array)
        whole = function(X, axis, where=None if mask is None else where, temperature=0.7, dtype="f")
        assert_array_equal(lazy.compute(), whole, strict=True)


def test_pickle_finds_the_functions(front, name):
    def found(library):
        function = getattr(library, name)
        assert function.__module__ == library.__name__
        return torch.tensor(pickle.loads(pickle.dumps(function)) is function)

    assert front.run(found)


@pytest.mark.filterwarnings("ignore")
def test_pytorchs_own_samples(name):
    from torch.testing._internal.common_methods_invocations import op_db

    ours, count = getattr(logaddexp.torch, name), 0
    for info in (each for each in op_db if each.name == name):
        for dtype in info.supported_dtypes("cpu"):
            for sample in info.sample_inputs("cpu", dtype, requires_grad=dtype == torch.float64):
                x, arguments, options = sample.input, sample.args, sample.kwargs
                found, stock = ours(x, *arguments, **options), info(x, *arguments, **options)
                if stock.itemsize == 2:  # there PyTorch is off by up to 5%
                    stock = info(x.to(stock.dtype).double(), *arguments).to(stock.dtype)
                assert_close(found, stock)
                count += 1
                if x.requires_grad:
                    call = partial(lambda a, o, x: ours(x, *a, **o), arguments, options)
                    torch.autograd.gradcheck(
                        call, x, check_forward_ad=True, check_batched_grad=True
                    )
                    torch.autograd.gradgradcheck(call, x, check_fwd_over_rev=True)
    assert count > 50
