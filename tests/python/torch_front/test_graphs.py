"""torch.compile and torch.export."""

import pytest
import torch
from torch import func
from torch.testing import assert_close

from logaddexp.torch import logaddexp, logaddexp2, logsubexp


@pytest.mark.parametrize(("backend", "dynamic"), [("inductor", False), ("aot_eager", True)])
def test_compile_makes_one_graph(backend, dynamic):
    def function(x, y):
        scratch = logaddexp(x.detach(), 1, out=torch.empty_like(x))
        total = logaddexp2(logaddexp(x.t(), y.half()), 0.5, mode="fast")
        return logsubexp(total, x.t() - 2) + scratch.t()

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


def test_compile_takes_second_derivatives():
    second = func.grad(func.grad(lambda x: logsubexp(logaddexp2(x, 2), x)))
    compiled = torch.compile(second, fullgraph=True, backend="aot_eager")
    assert_close(compiled(torch.tensor(1.0)), second(torch.tensor(1.0)))


def test_export_keeps_numbers_symbolic():
    class Model(torch.nn.Module):
        def forward(self, x):
            return logaddexp(x, x.shape[0]) + logsubexp(x.shape[0] / 2, x)

    shapes = ({0: torch.export.Dim("length")},)
    exported = torch.export.export(Model(), (torch.ones(4),), dynamic_shapes=shapes).module()
    assert_close(exported(torch.ones(5)), Model()(torch.ones(5)))


def test_an_exported_program_can_be_saved_and_loaded(function, tmp_path):
    class Model(torch.nn.Module):
        def forward(self, x, y):
            return function(x, y)

    x, y = torch.rand(2, 3) + 1, torch.rand(3)
    torch.export.save(torch.export.export(Model(), (x, y)), tmp_path / "model.pt2")
    assert torch.equal(torch.export.load(tmp_path / "model.pt2").module()(x, y), function(x, y))


def test_compile_keeps_a_changing_float_symbolic():
    compiled = torch.compile(
        lambda x, y: logaddexp(x, y), fullgraph=True, dynamic=True, backend="aot_eager"
    )
    x = torch.randn(3)
    compiled(x, 0.25)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert torch.equal(compiled(x, 0.7), logaddexp(x, 0.7))


def test_a_graph_can_enter_forward_mode_by_itself():
    """As a loaded program does, without telling torch.autograd.forward_ad."""
    x = torch.zeros(3)
    level = torch._C._enter_dual_level()
    try:
        dual = torch._make_dual(x, torch.ones(3), level=level)
        result = torch.ops.logaddexp.logaddexp.default(dual, x, False, False)
        assert torch._unpack_dual(result, level=level).tangent.tolist() == [0.5] * 3
    finally:
        torch._C._exit_dual_level(level=level)
