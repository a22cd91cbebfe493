"""What is particular to the functions on tokens. The conformance suite has the rest."""

import doctest
import io
import itertools
import math
import pickle
import sys
import tracemalloc
from contextlib import nullcontext

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import token_log_probs
import torch
import xarray as xr
from ml_dtypes import bfloat16
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal
from reference import rounded
from torch.nn import functional
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

import logaddexp
import logaddexp.torch
from logaddexp.torch import cross_entropy, selective_log_softmax, softmax_entropy, softmax_kl

inf = math.inf
NAMES = ["selective_log_softmax", "softmax_entropy", "softmax_kl"]
X = 3 * np.random.default_rng(0).standard_normal((4, 5, 6))
INDEX = np.random.default_rng(0).integers(0, 6, (4, 5))


def selective(library, *operands, **options):
    return library.selective_log_softmax(*operands, **options)


def gradients(function, *operands):
    """Of the results' sum, by the operands that are floating."""
    inputs = [t.detach().requires_grad_(t.is_floating_point()) for t in operands]
    return torch.autograd.grad(function(*inputs).sum(), [t for t in inputs if t.requires_grad])


def test_a_likely_token_keeps_its_digits(front):
    assert front.run(selective, np.float32([-100, -113]), np.array(0)) == np.float32(-2.2603269e-6)


def test_a_likely_token_keeps_its_gradient():
    jax, in_jax = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    other = rounded(1 / (1 + mp.exp(7)), bfloat16)  # 0.00091
    (found,) = gradients(selective_log_softmax, torch.tensor([7, 0]).bfloat16(), torch.tensor(0))
    assert found.tolist() == [other, -other]
    found = jax.grad(in_jax.selective_log_softmax)(np.array([7, 0], bfloat16), 0)
    assert found.tolist() == [other, -other]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_so_it_does_in_a_divergence(dtype):
    p, q = torch.tensor([[60, 0], [0, 2]], dtype=dtype)
    slope = float(62 / (2 + 2 * mp.cosh(60)))
    assert_allclose(gradients(softmax_kl, p, q)[0], [slope, -slope], torch.finfo(dtype).eps * 4)


def test_a_mask_adds_nothing_to_an_entropy(front):
    x = np.float32([1.5, -inf, 0.25])
    assert front.run(lambda f, x: f.softmax_entropy(x), x) == np.float32(0.53030425)
    slope = rounded(1.25 / (2 + 2 * mp.cosh(1.25)), np.float32)
    assert gradients(softmax_entropy, torch.tensor(x))[0].tolist() == [-slope, 0, slope]


def test_the_divergence_of_rows_that_are_nearly_equal(front):
    random = np.random.default_rng(0)
    p = np.float32(3 * random.standard_normal((8, 200)))
    q = np.float32(p + 0.003 * random.standard_normal(p.shape))

    def exact(p, q):
        powers, others = ([mp.exp(value) for value in row.tolist()] for row in (p, q))
        mean = mp.fdot(powers, (p.astype(float) - q).tolist()) / mp.fsum(powers)
        return float(mean + mp.log(mp.fsum(others) / mp.fsum(powers)))

    found = front.run(lambda f, *both: f.softmax_kl(*both), p, q)
    assert_allclose(found, [*map(exact, p, q)], 1e-5)
    assert not front.run(lambda f, *both: f.softmax_kl(*both), p, p).any()


def test_a_token_has_the_bits_of_log_softmax(front, dtype):
    random = np.random.default_rng(0)
    x = (4 * random.standard_normal((9, 5003))).astype(dtype)
    index = random.integers(0, 5003, (9, 300))
    whole = front.run(lambda f, x: f.log_softmax(x, 1, temperature=0.7), x)
    found = front.run(selective, x, index, temperature=0.7)
    assert found.tobytes() == np.take_along_axis(whole, index, 1).tobytes()


@pytest.mark.parametrize("ignored", [-100, 1, 2**40])
def test_an_ignored_row_is_not_read(front, ignored):
    x, index = np.array([[math.nan, 0], [0, 0]]), np.array([[ignored] * 2, [0, ignored]])
    for which, expected in enumerate([[[0, 0], [-math.log(2), 0]], [0, math.log(2)]]):
        options = {"ignore_index": ignored, "return_entropy": True}
        found = front.run(lambda *a, k=which, **o: selective(*a, **o)[k], x, index, **options)
        assert found.tolist() == expected


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.int32, np.uint64])
def test_any_integers_serve_as_indices(front, kind):
    assert_array_equal(front.run(selective, X, INDEX.astype(kind)), front.run(selective, X, INDEX))


def test_no_indices_and_no_terms(front):
    assert front.run(selective, X, np.zeros((4, 5, 0), int)).shape == (4, 5, 0)
    nothing = np.ones((2, 0))
    assert front.run(selective, nothing, np.full(2, -100)).tolist() == [0, 0]
    assert front.run(lambda f, x: f.softmax_entropy(x), nothing).tolist() == [0, 0]
    assert front.run(lambda f, x: f.softmax_kl(x, x), nothing).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("index", "error", "message"),
    [
        ([0, 3], IndexError, "index 3 is out of range for a row of 3 logits"),
        ([-1, 0], IndexError, "index -1 is out of range"),
        ([2**32, 0], IndexError, "index 4294967296 is out of range"),
        (np.uint64([2**64 - 100, 0]), IndexError, "out of range"),
        ([0.0, 1.0], TypeError, "index must hold integers, not .*float64"),
        ([True, False], TypeError, "index must hold integers, not .*bool"),
        ([0, 1, 2], (ValueError, RuntimeError), r"index has shape \(3,\), but needs \(2,\)"),
        ([[0, 1]], (ValueError, RuntimeError), r"index has shape \(1, 2\)"),
        (0, (ValueError, RuntimeError), r"index has shape \(\)"),
    ],
)
def test_a_bad_index(front, index, error, message):
    with pytest.raises(error, match=message):
        front.run(selective, np.ones((2, 3)), np.asarray(index))


def test_other_bad_arguments(front):
    with pytest.raises((ValueError, RuntimeError), match=r"q_logits has shape \(5, 6\)"):
        front.run(lambda f, *both: f.softmax_kl(*both), X, X[0])
    with pytest.raises(TypeError, match="ignore_index must be an integer, not float"):
        front.run(selective, X, INDEX, ignore_index=1.0)
    with pytest.raises(TypeError, match="complex"):
        front.run(selective, X + 1j, INDEX)
    with pytest.raises((IndexError, ValueError), match="dimension"):
        front.run(selective, np.array(1.0), np.array(0))


@pytest.mark.parametrize("module", ["logaddexp", "logaddexp.torch", "logaddexp.jax"])
def test_the_docstrings_are_right_and_pickle_finds_the_functions(module):
    library = pytest.importorskip(module)
    names = vars(library) | {"np": np, "torch": torch, "jnp": sys.modules.get("jax.numpy")}
    for name in NAMES + ["cross_entropy"] * (library is logaddexp.torch):
        function = getattr(library, name)
        assert pickle.loads(pickle.dumps(function)) is function
        test = doctest.DocTestParser().get_doctest(function.__doc__, names, name, None, 0)
        with sys.modules["jax"].enable_x64(False) if "jax" in module else nullcontext():
            assert test.examples and not doctest.DocTestRunner().run(test).failed


def test_numpy_reads_any_container():
    function, expected = logaddexp.selective_log_softmax, selective(logaddexp, X, INDEX)
    for x, index in [
        (X.astype(">f8"), INDEX.astype(">i4")),
        (X.tolist(), INDEX.tolist()),
        (da.from_array(X, 2), da.from_array(INDEX, 2)),
        (xr.DataArray(X), xr.DataArray(INDEX)),
        (X[::-1, :, ::-1].copy()[::-1, :, ::-1], np.asfortranarray(INDEX)),
    ]:
        assert_array_equal(function(x, index), expected, strict=True)
    assert_array_equal(function(pd.DataFrame(X[0]), pd.Series(INDEX[0])), expected[0])
    assert function(np.int64([2**62, 2**62 - 1]), 1) == rounded(-mp.log1p(mp.e), np.float64)


def test_numpy_drops_what_is_masked():
    masked, filled = np.ma.masked_less(X, 0), np.where(X < 0, -inf, X)
    assert_array_equal(
        selective(logaddexp, masked, np.ma.masked_equal(INDEX, 2), return_entropy=True),
        selective(logaddexp, filled, INDEX, ignore_index=2, return_entropy=True),
    )
    assert_array_equal(logaddexp.softmax_kl(masked, X), logaddexp.softmax_kl(filled, X))


def test_labels_in_another_order_are_refused():
    with pytest.raises(ValueError, match=r"index has the labels .* in another order"):
        selective(logaddexp, pd.DataFrame(X[0]), pd.Series(INDEX[0])[::-1])
    with pytest.raises(ValueError, match="index has the dimensions"):
        selective(logaddexp, xr.DataArray(X[:, :4]), xr.DataArray(INDEX[:, :4]).T)


def test_numpy_allocates_nothing_of_the_logits_size():
    x, index = np.ones((50, 20000), np.float16), np.zeros(50, int)
    tracemalloc.start()
    selective(logaddexp, x, index, temperature=2, return_entropy=True, dtype="f")
    logaddexp.softmax_kl(x, x[::-1], temperature=2, dtype="f")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x[0].nbytes


def test_pytorch_allocates_only_the_gradient():
    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            for each in result if isinstance(result, tuple) else [result]:
                if isinstance(each, torch.Tensor) and each.numel() >= 1000:
                    large.add((each.untyped_storage().data_ptr(), each.dtype))
            return result

    x, tokens = torch.randn(2, 3, 1000).bfloat16().requires_grad_(), torch.randint(1000, (2, 3))
    for loss in (
        lambda: token_log_probs.policy_loss(x, tokens, torch.ones(2)),
        lambda: cross_entropy(x.flatten(0, 1), tokens.flatten()),
    ):
        large = {(x.data_ptr(), x.dtype)}
        with Recorder():
            (gradient,) = torch.autograd.grad(loss(), x)
        assert large == {(each.data_ptr(), x.dtype) for each in (x, gradient)}


def test_the_example_agrees_with_the_stock_functions():
    x, tokens, advantages = torch.tensor(X).float(), torch.tensor(INDEX), torch.randn(4)
    tokens[1, 2:] = token_log_probs.PADDING

    def stock(x):
        policy = torch.distributions.Categorical(logits=x / token_log_probs.TEMPERATURE)
        gains = advantages[:, None] * policy.log_prob(tokens.clamp(0)) + 0.01 * policy.entropy()
        return -gains[tokens >= 0].mean()

    def ours(x):
        return token_log_probs.policy_loss(x, tokens, advantages)

    assert_close((ours(x), gradients(ours, x)), (stock(x), gradients(stock, x)))


def every_result(library, x, q, index):
    options = {"temperature": 0.7, "return_entropy": True}
    log, entropy = library.selective_log_softmax(x, index, **options)
    return log * entropy + library.softmax_kl(x, q, temperature=2) * library.softmax_entropy(q)


def stock_results(xp, log_softmax, x, q, index):
    logs, p, other, plain = (log_softmax(each, -1) for each in (x / 0.7, x / 2, q / 2, q))
    chosen = (logs * (index[..., None] == xp.arange(x.shape[-1]))).sum(-1)
    entropy, second = (-(xp.exp(each) * each).sum(-1) for each in (logs, plain))
    return chosen * entropy + (xp.exp(p) * (p - other)).sum(-1) * second


@pytest.mark.parametrize("dims", [(0, 0, 0), (None, None, 0), (0, None, None), (None, 1, None)])
@pytest.mark.parametrize("name", ["torch", "jax"])
def test_gradients_over_a_batch_of_any_operand(name, dims):
    """With dims of 1, the batch lies along the second axis."""
    whole = X, X[::-1].copy(), np.where(INDEX == 0, -100, INDEX)
    operands = [
        a[0] if d is None else np.moveaxis(a, 0, d) for a, d in zip(whole, dims, strict=True)
    ]

    def run(func, function, *given):
        gradient = func.grad(lambda *own: function(*own).sum(), (0, 1))
        return func.vmap(gradient, dims)(*given)

    tensors = [torch.tensor(each) for each in operands]
    expected = run(torch.func, lambda *a: stock_results(torch, torch.log_softmax, *a), *tensors)
    if name == "torch":
        found = run(torch.func, lambda *a: every_result(logaddexp.torch, *a), *tensors)
    else:
        jax, library = map(pytest.importorskip, ["jax", "logaddexp.jax"])
        with jax.enable_x64(True):
            found = jax.jit(lambda *b: run(jax, lambda *a: every_result(library, *a), *b))(
                *operands
            )
    assert_allclose(np.array(found), np.array(expected), 1e-10, 1e-13)


def test_pytorchs_checks_of_derivatives():
    x, q = (torch.tensor(each[:2, :3], requires_grad=True) for each in X[:2])
    index = torch.tensor([[2, 2], [-100, 0]])

    def function(x, q):
        logs, entropy = selective_log_softmax(x, index, temperature=0.7, return_entropy=True)
        return logs, entropy, softmax_kl(x, q, 0), softmax_entropy(q)

    torch.autograd.gradcheck(function, (x, q), check_forward_ad=True, check_batched_grad=True)
    torch.autograd.gradgradcheck(function, (x, q), check_fwd_over_rev=True)


def test_opcheck():
    x, index, ops = torch.randn(2, 3), torch.tensor([[2], [-100]]), torch.ops.logaddexp
    x.requires_grad_()
    torch.library.opcheck(
        ops.selective_log_softmax, (x, index, -1, 0.7, -100, True, x.dtype, False)
    )
    torch.library.opcheck(ops.softmax_kl, (x, x.detach() * 2, -1, 0.7, x.dtype))


def test_an_exported_program_takes_other_sizes():
    class Model(torch.nn.Module):
        def forward(self, x, q, index):
            loss = cross_entropy(x.transpose(1, 2), index)
            return loss * every_result(logaddexp.torch, x, q, index)

    operands = torch.tensor(X), torch.tensor(-X), torch.tensor(INDEX % 3)
    shapes = [[torch.export.Dim.DYNAMIC] * each.ndim for each in operands]
    torch.export.save(
        torch.export.export(Model(), operands, dynamic_shapes=shapes), saved := io.BytesIO()
    )
    others = *(each[:2, :3, :4].contiguous() for each in operands[:2]), operands[2][:2, :3]
    assert torch.equal(torch.export.load(saved).module()(*others), Model()(*others))


def test_under_jit_a_bad_index_gives_nan():
    jax, library = map(pytest.importorskip, ["jax", "logaddexp.jax"])

    def function(x, index):
        logs = library.selective_log_softmax(x, index, ignore_index=7)
        return logs.sum(), logs

    step = jax.jit(jax.grad(function, has_aux=True))
    gradient, logs = step(np.zeros((4, 2), "f"), np.array([2, -100, 7, 0]))
    assert_array_equal(logs, np.float32([math.nan, math.nan, 0, -math.log(2)]))
    assert_array_equal(gradient, [[math.nan] * 2] * 2 + [[0, 0], [0.5, -0.5]])


def test_jax_exports_checkpoints_and_scans():
    jax, library = map(pytest.importorskip, ["jax", "logaddexp.jax"])
    operands = np.float32(X), np.float32(-X), np.int32(INDEX)

    def loss(function, *given):
        step = jax.checkpoint(lambda total, own: (total + function(*own).sum(), None))
        return jax.lax.scan(step, 0.0, given)[0]

    def stock(*own):
        return stock_results(jax.numpy, jax.nn.log_softmax, *own)

    ours = jax.jit(jax.grad(lambda *a: loss(lambda *own: every_result(library, *own), *a)))
    expected = jax.grad(lambda *a: loss(stock, *a))(*operands)
    assert_allclose(ours(*operands), expected, 1e-3, 1e-4)
    shapes = jax.export.symbolic_args_specs(operands, ["b, t, v", "b, t, v", "b, t"])
    assert jax.eval_shape(ours, *shapes).shape == shapes[0].shape


@pytest.mark.filterwarnings("ignore")
def test_cross_entropy_on_pytorchs_own_samples():
    from torch.testing._internal.common_methods_invocations import op_db

    (info,) = (each for each in op_db if each.name == "nn.functional.cross_entropy")
    samples = list(info.sample_inputs("cpu", torch.float64))
    assert len(samples) > 10
    for sample, smoothing in itertools.product(samples, (0, 0.1, 1)):
        options = sample.kwargs | {"label_smoothing": smoothing}
        ours, stock = (
            (f(sample.input, *sample.args, **options), gradients(call, sample.input, *sample.args))
            for f in (cross_entropy, functional.cross_entropy)
            for call in [lambda *given, f=f, options=options: f(*given, **options)]
        )
        assert_close(ours, stock, equal_nan=True)


@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
@pytest.mark.parametrize("smoothing", [0, 0.2])
def test_cross_entropy_with_weights_and_ignored_rows(reduction, smoothing):
    x, weight = torch.tensor(X), torch.rand(5, dtype=torch.float64)
    indices = torch.randint(-1, 5, (4, 6))
    for target, ignored in (indices, -1), (indices * 0 + 2, 2), (x.flip(0).softmax(1), -100):
        options = weight, None, ignored, None, reduction, smoothing
        expected = functional.cross_entropy(x, target, *options)
        assert_close(cross_entropy(x, target, *options), expected, equal_nan=True)


@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_cross_entropy_has_the_same_bits_when_it_skips_the_dispatcher(
    reduction, dtype, is_weighted
):
    def bits(x, target):
        weight = torch.tensor([0.3, 0, 2, 1.1, 7])[: x.shape[1]] if is_weighted else None
        loss = cross_entropy(x.requires_grad_(), target, weight, None, -1, None, reduction)
        loss *= 0.3  # as a trainer may
        (gradient,) = torch.autograd.grad(loss.sum(), x)
        both = torch.cat([loss.flatten(), gradient.flatten()]).nan_to_num()
        return loss.shape, loss.isnan().tolist(), both.view(torch.int16).tolist()

    x, target = torch.tensor(X).to(dtype).repeat(1, 1, 3), torch.randint(-1, 5, (4, 18))
    certain = torch.tensor([[0, -inf], [0, -6e4]], dtype=dtype)
    cases = [(x, target), (x, target * 0 - 1), (x[:0], target[:0])]
    for logits, labels in cases + [(certain, torch.tensor(each)) for each in ([0, 0], [1, 0])]:
        assert bits(logits.clone(), labels) == bits(logits.clone(), labels.int())


@pytest.mark.parametrize("reduction", ["none", "mean"])
@pytest.mark.parametrize("weight", [None, torch.arange(6.0)])
def test_second_derivatives_of_cross_entropy(reduction, weight):
    x, target = torch.tensor(X[0], requires_grad=True), torch.tensor([0, 5, -100, 2, 2])
    assert torch.autograd.gradgradcheck(
        lambda x: cross_entropy(x, target, weight, reduction=reduction), x, fast_mode=True
    )


def test_cross_entropy_takes_pytorchs_old_name_for_the_mean():
    with pytest.warns(UserWarning, match="deprecated"):
        loss = cross_entropy(
            torch.ones(3, 2), torch.tensor([0, 1, 0]), reduction="elementwise_mean"
        )
    assert loss.item() == rounded(mp.log(2), np.float32)


def test_cross_entropy_keeps_a_likely_class_and_follows_autocast():
    x, target = torch.tensor([[30, 0]]).bfloat16(), torch.tensor([0])
    assert cross_entropy(x, target).item() == rounded(mp.log1p(mp.exp(-30)), bfloat16)
    with torch.autocast("cpu"):
        found = cross_entropy(x, target)
        assert found.dtype == functional.cross_entropy(x, target).dtype
    assert found.item() == rounded(mp.log1p(mp.exp(-30)), np.float32)


@pytest.mark.parametrize(
    ("target", "options", "error", "message"),
    [
        ([0, 3], {}, IndexError, "index 3 is out of range"),
        ([0.0, 1.0], {}, RuntimeError, r"needs integers of shape \[2\], or probabilities"),
        ([0, 1], {"weight": torch.ones(2)}, RuntimeError, r"weight has shape \[2\]"),
        ([0, 1], {"reduction": "max"}, ValueError, "unknown reduction 'max'"),
        ([0, 1], {"label_smoothing": 2}, RuntimeError, "between 0 and 1"),
    ],
)
def test_a_bad_call_of_cross_entropy(target, options, error, message):
    with pytest.raises(error, match=message):
        cross_entropy(torch.ones(2, 3), torch.tensor(target), **options)
