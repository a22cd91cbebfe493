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


@pytest.mark.parametrize("transform", ["jacfwd", "jacrev"])
def test_a_low_temperature_magnifies_a_probability_that_underflows(transform):
    jax, in_jax = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    temperature = 2.0**-60
    x, slope = np.float32([0, -110 * temperature]), float(1 / (1 + mp.exp(110)) / temperature)
    for func, library, own in (torch.func, logaddexp.torch, torch.tensor), (jax, in_jax, np.array):
        function = partial(library.log_softmax, axis=0, temperature=temperature)
        assert_allclose(getattr(func, transform)(function)(own(x))[0], [slope, -slope], 1e-6)


def test_jax_differentiates_through_a_batch_of_masks(name):
    jax, library = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    masks = np.array([[True, False, True], [True, True, True], [True, True, False]])

    def first(function, x):
        return jax.vmap(lambda where: function(x, where=where)[0])(masks).sum()

    ours, stock = (partial(first, getattr(each, name)) for each in (library, jax.nn))
    with jax.enable_x64(True):
        for transform in jax.grad, jax.hessian, lambda f: jax.jacrev(jax.grad(f)):
            assert_allclose(transform(ours)(X[0, 0, :3]), transform(stock)(X[0, 0, :3]), 1e-10)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.uint64])
def test_large_integers_keep_their_differences(dtype):
    jax, in_jax = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = np.array([[most, most - 1, least], [least + 1, least, most]], dtype)
    where = np.array([[True, True, True], [True, True, False]])
    expected = np.float32([[1 / (1 + mp.exp(-1)), 1 / (1 + mp.e), 0]] * 2)
    with jax.enable_x64(x.itemsize == 8):
        for library in logaddexp, in_jax:
            found = library.softmax(x, 1, where=where, dtype=np.float32)
            assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("dtype", [np.longdouble, complex, int])
def test_other_types_take_a_scalar_and_raise_no_flag(dtype):
    with np.errstate(all="raise"):
        assert logaddexp.softmax(np.array([0, -100000], dtype)).tolist() == [1, 0]
        assert logaddexp.softmax(dtype(3), 0) == 1


def test_what_pytorch_casts(name):
    ours, stock, x = getattr(logaddexp.torch, name), getattr(torch, name), torch.tensor(X)
    for given in x.float(), x.to(torch.float8_e4m3fn), x.long():
        assert_close(ours(given, 1, float), stock(given, 1, float))


def test_export_takes_a_temperature_that_comes_from_a_shape():
    class Attention(torch.nn.Module):
        def forward(self, x):
            return logaddexp.torch.softmax(x, -1, temperature=x.shape[-1] ** 0.5)

    x, shapes = torch.tensor(X), [[torch.export.Dim.AUTO] * 3]
    program = torch.export.export(Attention(), (x,), dynamic_shapes=shapes)
    assert torch.equal(program.module()(x[:2]), Attention()(x[:2]))


def test_dask_takes_a_list_of_numbers_for_a_mask():
    for function in logaddexp.softmax, logaddexp.logsumexp:
        lazy, whole = (function(x, 0, where=[1, 0, 1]) for x in (da.arange(3.0), np.arange(3.0)))
        assert_array_equal(lazy.compute(), whole)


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
