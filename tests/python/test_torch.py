"""logaddexp.torch without derivatives: values, layouts, `out`, refusals, compile and fork."""

import math
import multiprocessing

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from ml_dtypes import bfloat16
from reference import check_pair
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from logaddexp.torch import logaddexp, logaddexp2

FLOATS = {
    torch.float16: np.float16,
    torch.bfloat16: bfloat16,
    torch.float32: np.float32,
    torch.float64: np.float64,
}


@given(st.floats() | st.floats(-30, 30), st.floats(-30, 30), st.booleans(), st.booleans())
@pytest.mark.parametrize("dtype", FLOATS)
def test_values_meet_the_contract(dtype, a, b, base2, fast):
    x, y = torch.tensor([a, b], dtype=dtype)
    result = (logaddexp2 if base2 else logaddexp)(x, y, mode="fast" if fast else "accurate")
    check_pair(x, y, result, FLOATS[dtype], base2, fast)


def test_mode_chooses_the_kernel():
    x, y = torch.tensor([-1.2039728, -0.35667494])
    assert logaddexp(x, y) == torch.tensor(-4.6109008e-10) != logaddexp(x, y, mode="fast")


@st.composite
def tensors(draw, shape, dtype):
    """Permuted, sliced or expanded."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, 2, 0])) for _ in shape]
    strides, size = [0] * len(shape), 1
    for axis in order:
        strides[axis] = size * steps[axis]
        size *= max(shape[axis] * steps[axis], 1)
    return torch.linspace(0, 3, size).to(dtype).as_strided(shape, strides)


@settings(max_examples=600)
@given(arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=4), st.data())
def test_shapes_types_and_strides_are_pytorchs(shapes, data):
    x_type = data.draw(st.sampled_from(list(FLOATS)))
    y_type = data.draw(st.just(x_type) | st.sampled_from([*FLOATS, torch.int64, torch.bool]))
    x = data.draw(tensors(shapes.input_shapes[0], x_type))
    y = data.draw(tensors(shapes.input_shapes[1], y_type))
    result, expected = logaddexp(x, y), torch.logaddexp(x, y)
    assert_close(result, expected, rtol=4 * torch.finfo(expected.dtype).eps, atol=0)
    assert logaddexp(x.to("meta"), y.to("meta")).shape == expected.shape
    if result.numel():
        moving = [axis for axis, extent in enumerate(result.shape) if extent > 1]
        with torch._subclasses.FakeTensorMode() as mode:
            fake = logaddexp(mode.from_tensor(x), mode.from_tensor(y))
        for other in (expected, fake):
            assert [result.stride(i) for i in moving] == [other.stride(i) for i in moving]


def test_numbers_and_integers():
    expected = torch.tensor(2.313261687518222834, dtype=torch.float64)
    assert_close(logaddexp(1, 2), expected.float(), rtol=0, atol=0)
    assert_close(logaddexp(torch.tensor(1), torch.tensor(2)), expected.float(), rtol=0, atol=0)
    assert_close(logaddexp(1, torch.tensor(2.0).double()), expected, rtol=0, atol=0)
    assert logaddexp(torch.ones(1).half(), -1e10).tolist() == [1]
    assert logaddexp(np.True_, 2) == expected.float()


def test_numbers_ignore_the_default_device():
    x = torch.randn(3)
    with torch.device("meta"):
        result = logaddexp(x, 0)
    assert torch.equal(result, logaddexp(x, 0))


def test_a_cpu_scalar_is_copied_to_the_device_only_for_its_gradient():
    x, y = torch.empty(3, device="meta"), torch.tensor(0.0)
    with torch.profiler.profile() as profile:
        assert logaddexp(x, y).is_meta
    assert "aten::_to_copy" not in {event.name for event in profile.events()}
    assert logaddexp(x, y.requires_grad_()).requires_grad


@pytest.mark.parametrize("y", [torch.ones(3), torch.ones(3, device="meta").half()])
def test_fake_kernels_refuse_unlike_operands(y):
    x = torch.ones(3, device="meta")
    with pytest.raises(RuntimeError, match="operands differ"):
        torch.ops.logaddexp.logaddexp(x, y, False, False)
    with pytest.raises(RuntimeError, match="operands differ"):
        torch.ops.logaddexp.logaddexp_backward(x, x, y, False, True, True)


def test_rank_above_64():
    x = torch.zeros([2] + [1] * 98 + [3], requires_grad=True)
    result = logaddexp(x, torch.zeros(3))
    assert result.shape == x.shape
    assert result.flatten().tolist() == [np.float32(math.log(2))] * 6
    assert torch.autograd.grad(result, x, torch.ones_like(x))[0].flatten().tolist() == [0.5] * 6


def test_lazily_negated_and_zero_tensors():
    x = torch.randn(4)
    assert torch.equal(logaddexp(torch._neg_view(x), x), logaddexp(-x, x))
    assert torch.equal(logaddexp(torch._efficientzerotensor(5)[1:], x), logaddexp(0, x))
    assert torch.equal(torch.func.functionalize(logaddexp)(x, x), logaddexp(x, x))


def test_subclasses_modes_and_tracers_see_the_operator():
    class Tagged(torch.Tensor):
        pass

    class Log(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **kwargs)

    seen, x, y = [], torch.randn(3), torch.randn(3)
    assert type(logaddexp(x.as_subclass(Tagged), x)) is Tagged
    with Log():
        logaddexp(x, x)
    assert seen == [torch.ops.logaddexp.logaddexp.default]
    assert torch.equal(torch.jit.trace(lambda a: logaddexp(a, a), x)(y), logaddexp(y, y))


@pytest.mark.parametrize(
    "choose",
    [
        lambda a: (a, a.flip(0), a),
        lambda a: (a[:-2:2], torch.tensor(0.0), a[2::2]),
        lambda a: (a[1:], a[:-1], a[:-1]),
        lambda a: (a[:1], a, a),
        lambda a: (a.view(300, -1), a.view(300, -1).t(), a.view(300, -1)),
        lambda a: (a, a, torch.empty(0)),
        lambda a: (a, a, torch.empty(0, dtype=torch.float64)),
    ],
)
def test_out_gets_what_a_new_tensor_would(choose):
    x, y, out = choose(torch.linspace(-3, 3, 90_000))
    expected, version = logaddexp(x, y), out._version
    assert logaddexp(x, y, out=out) is out
    assert torch.equal(out, expected.to(out.dtype))
    assert out._version > version


def test_out_of_another_shape_is_resized_with_a_warning():
    x = torch.randn(2, 3).t()
    with pytest.warns(UserWarning, match=r"resized from \[1\] to \[3, 2\]") as caught:
        assert logaddexp(x, x, out=torch.empty(1)).stride() == x.stride()
    assert caught[0].filename == __file__


def test_a_refused_call_does_not_resize_out():
    misaligned = torch.frombuffer(bytearray(21), dtype=torch.float32, offset=1)
    out = torch.ones(2)
    with pytest.raises(ValueError, match="not aligned"):
        logaddexp(misaligned, misaligned, out=out)
    assert out.tolist() == [1, 1]


def test_a_promoted_operand_is_not_resized():
    x = torch.ones(3).half()
    with pytest.raises(RuntimeError, match="out is an operand of shape"):
        logaddexp(x, torch.ones(2, 3), out=x)
    assert x.tolist() == [1, 1, 1]


def test_no_operand_is_copied():
    x, y, out = torch.randn(300, 400).t(), torch.randn(600)[::2], torch.empty(400, 300)
    with torch.profiler.profile(profile_memory=True) as profile:
        logaddexp(x, y)
        logaddexp(x, y, out=out)
    assert sum(max(event.self_cpu_memory_usage, 0) for event in profile.events()) == out.nbytes


ONES = torch.ones(3)


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        (ONES.cfloat(), {}, TypeError, "x is torch.complex64"),
        (ONES.to(torch.float8_e5m2), {}, TypeError, "x is torch.float8_e5m2"),
        (ONES.to_sparse(), {}, TypeError, "x is torch.sparse_coo"),
        (torch.quantize_per_tensor(ONES, 1, 0, torch.qint8), {}, TypeError, "x is quantized"),
        (1j, {}, TypeError, "real number, not complex"),
        ([1.0], {}, TypeError, "real number, not list"),
        (ONES.to("meta"), {}, RuntimeError, "x is on meta, but y is on cpu"),
        (ONES[:2], {}, RuntimeError, r"\[2\] and \[3\] do not broadcast"),
        (ONES, {"mode": "quick"}, ValueError, "the choices are 'accurate' and 'fast'"),
        (torch.ones(3, requires_grad=True), {}, RuntimeError, "does not support autograd"),
        (ONES, {"out": ONES.long()}, RuntimeError, "cannot be cast to out's torch.int64"),
        (ONES, {"out": torch.ones(1).expand(3)}, RuntimeError, "single memory location"),
        (ONES.expand(2, 3), {"out": ONES}, RuntimeError, "out is an operand of shape"),
    ],
)
def test_bad_input_is_refused(x, options, error, message):
    options = {"out": torch.ones(3)} | options
    with pytest.raises(error, match=message):
        logaddexp(x, ONES, **options)
    assert options["out"].tolist() == [1, 1, 1]


def test_a_device_that_is_not_served_is_named():
    with torch._subclasses.FakeTensorMode(), pytest.raises(NotImplementedError, match="not on mps"):
        logaddexp(torch.empty(3, device="mps"), 1)


def test_cuda_tensors_reach_the_operator():
    assert torch._C._dispatch_has_kernel_for_dispatch_key("logaddexp::logaddexp", "CUDA")
    with torch._subclasses.FakeTensorMode():
        result = logaddexp(torch.empty(4, 1, device="cuda"), torch.empty(3, device="cuda"))
    assert (result.device.type, result.shape) == ("cuda", (4, 3))


@pytest.mark.parametrize("dims", [(0, 0), (1, None), (None, 1), (2, 0)])
def test_vmap(dims):
    x, y = torch.randn(3, 3, 3), torch.randn(3, 3)
    assert_close(torch.vmap(logaddexp, dims)(x, y), torch.vmap(torch.logaddexp, dims)(x, y))


@pytest.mark.parametrize(("backend", "dynamic"), [("inductor", False), ("aot_eager", True)])
def test_compile_makes_one_graph(backend, dynamic):
    def function(x, y):
        scratch = logaddexp(x.detach(), 1, out=torch.empty_like(x))
        return logaddexp2(logaddexp(x.t(), y.half()), 0.5, mode="fast") + scratch.t()

    compiled = torch.compile(function, fullgraph=True, backend=backend, dynamic=dynamic)
    inputs = torch.randn(3, 4, requires_grad=True), torch.zeros(3, requires_grad=True)
    results = [f(*inputs) for f in (compiled, function)]
    assert_close(*results)
    assert_close(*(torch.autograd.grad(r.sum(), inputs) for r in results), rtol=2e-3, atol=0)


def test_compile_with_data_dependent_sizes():
    def function(x):
        return logaddexp(x[x > 0], x[0])

    x = torch.tensor([-1.0, 2, 3], requires_grad=True)
    results = torch.compile(function, fullgraph=True, backend="aot_eager")(x), function(x)
    assert_close(*results)
    assert_close(*(torch.autograd.grad(r.sum(), x) for r in results))


def test_export_keeps_numbers_symbolic():
    class Model(torch.nn.Module):
        def forward(self, x):
            return logaddexp(x, x.shape[0]) + logaddexp(x.shape[0] / 2, x)

    shapes = ({0: torch.export.Dim("length")},)
    exported = torch.export.export(Model(), (torch.ones(4),), dynamic_shapes=shapes).module()
    assert_close(exported(torch.ones(5)), Model()(torch.ones(5)))


def long_call_is_right(_=None):
    x = torch.from_numpy(np.zeros(200_000, np.float32))  # PyTorch's own fill would use its threads
    return bool((logaddexp(x, x).numpy() == np.float32(math.log(2))).all())


def test_in_forked_children():
    assert long_call_is_right()
    loader = torch.utils.data.DataLoader(
        range(2),
        collate_fn=long_call_is_right,
        num_workers=1,
        multiprocessing_context="fork",
        timeout=60,
    )
    assert list(loader) == [True, True]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(long_call_is_right).get(60)


def test_the_signatures_that_exported_programs_hold_do_not_change():
    operators = torch.ops.logaddexp
    assert str(operators.logaddexp.default._schema) == (
        "logaddexp::logaddexp(Tensor x, Tensor y, bool base2, bool fast) -> Tensor"
    )
    assert str(operators.logaddexp_backward.default._schema) == (
        "logaddexp::logaddexp_backward(Tensor grad, Tensor x, Tensor y, "
        "bool base2, bool want_x, bool want_y) -> (Tensor, Tensor)"
    )


def test_an_exported_program_can_be_saved_and_loaded(tmp_path):
    class Sum(torch.nn.Module):
        def forward(self, x, y):
            return logaddexp2(x, y)

    x, y = torch.randn(2, 3), torch.randn(3)
    torch.export.save(torch.export.export(Sum(), (x, y)), tmp_path / "sum.pt2")
    assert torch.equal(torch.export.load(tmp_path / "sum.pt2").module()(x, y), logaddexp2(x, y))
