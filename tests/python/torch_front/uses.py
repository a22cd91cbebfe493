"""Ways to use a function of two tensors in PyTorch. Each must give what it does for the built-in.

A use takes the function and two operands, of shapes [3, 4] and [4], and returns tensors.
"""

import itertools

import torch
from torch import func
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close
from torch.utils import checkpoint

BUILT_IN = {
    "logaddexp": torch.logaddexp,
    "logaddexp2": torch.logaddexp2,
    "logsubexp": lambda x, y: x + torch.log1p(-torch.exp(y - x)),
}


def compare(use, name, function):
    x, y = torch.rand(3, 4, dtype=torch.float64) + 1.5, torch.rand(4, dtype=torch.float64)
    assert_close(use(function, x, y), use(BUILT_IN[name], x, y))


def leaves(*tensors):
    return [tensor.clone().requires_grad_() for tensor in tensors]


def with_gradients(f, x, y):
    inputs = leaves(x, y)
    result = f(*inputs)
    return result, torch.autograd.grad(result.square().sum(), inputs)


def module(f):
    class Module(torch.nn.Module):
        def forward(self, x, y):
            return f(x, y)

    return Module()


# Transforms of a function of one tensor, which keep its shapes. The factors keep each one curved.


def grad(f):
    return func.grad(lambda x: f(x).square().sum())


def jvp(f):
    return lambda x: func.jvp(f, (x,), (x.cos(),))[1]


def vmap(f):
    return lambda x: func.vmap(f)(torch.stack([x, x + 1])).sum(0)


def nested(*transforms):
    """The innermost transform comes first."""

    def use(f, x, y):
        def function(x):
            return f(x, y * x[0].sigmoid())

        for transform in transforms:
            function = transform(function)
        return function(x)

    use.__name__ = "-".join(transform.__name__ for transform in transforms)
    return use


def nestings(depth):
    every = itertools.product([grad, jvp, vmap, func.functionalize], repeat=depth)
    uses = [nested(*transforms) for transforms in every]
    return [
        use for use in uses if "functionalize-functionalize" not in use.__name__
    ]  # PyTorch fails


def into_out(f, x, y):
    out = torch.zeros_like(x)
    return (f(x, y, out=out), out) if f is not BUILT_IN["logsubexp"] else (f(x, y),) * 2


def forward_mode(f, x, y):
    with forward_ad.dual_level():
        return tuple(forward_ad.unpack_dual(f(forward_ad.make_dual(x, x.cos()), y)))


def double_backward(f, x, y):
    def first(x, y):
        return torch.autograd.grad(f(x, y).square().sum(), x, create_graph=True)[0]

    return with_gradients(first, x, y)


def batched_cotangents(f, x, y):
    inputs = leaves(x, y)
    return torch.autograd.grad(f(*inputs), inputs, torch.stack([x, -x]), is_grads_batched=True)


def checkpointed(f, x, y):
    return with_gradients(lambda *a: checkpoint.checkpoint(f, *a, use_reentrant=False), x, y)


def checkpointed_reentrantly(f, x, y):
    inputs = leaves(x, y)
    checkpoint.checkpoint(f, *inputs, use_reentrant=True).square().sum().backward()
    return [tensor.grad for tensor in inputs]


def checkpointed_selectively(f, x, y):
    def contexts():
        return checkpoint.create_selective_checkpoint_contexts(lambda *_, **__: True)

    def saving_all(*operands):
        return checkpoint.checkpoint(f, *operands, use_reentrant=False, context_fn=contexts)

    return with_gradients(saving_all, x, y)


def autocast(f, x, y):
    with torch.autocast("cpu"):
        x, y = leaves(x.float(), y.float())
        result = f(x, y @ torch.eye(4))
        return result, torch.autograd.grad(result.sum(), x)


def on_a_default_device(f, x, y):
    with torch.device("meta"):
        return with_gradients(f, x, y)


# A trace that missed the call would keep the result for the first operands.


def traced_symbolically(f, x, y):
    return with_gradients(torch.fx.symbolic_trace(module(f)), x, y)


def traced_by_a_mode(f, x, y):
    return make_fx(lambda x, y: with_gradients(f, x, y))(x + 1, y)(x, y)


def traced_before_dispatch(f, x, y):
    return make_fx(module(f), pre_dispatch=True)(x + 1, y)(x, y)


def traced_by_jit(f, x, y):
    return torch.jit.trace(module(f), (x + 1, y))(x, y) if hasattr(torch.jit, "trace") else ()


EAGER = [
    with_gradients,
    into_out,
    forward_mode,
    double_backward,
    batched_cotangents,
    checkpointed,
    checkpointed_reentrantly,
    checkpointed_selectively,
    autocast,
    on_a_default_device,
    traced_symbolically,
    traced_by_a_mode,
    traced_before_dispatch,
    traced_by_jit,
]


def compiled(use, backend="aot_eager"):
    def compiled_use(f, x, y):
        torch.compiler.reset()
        return torch.compile(use, fullgraph=True, backend=backend)(f, x, y)

    compiled_use.__name__ = f"{backend}-{use.__name__}"
    return compiled_use


def compiled_with_dynamic_shapes(f, x, y):
    torch.compiler.reset()
    graph = torch.compile(module(f), fullgraph=True, dynamic=True, backend="aot_eager")
    first = with_gradients(graph, x, y)
    with torch.compiler.set_stance("fail_on_recompile"):
        return first, with_gradients(graph, x.repeat(2, 2), y.repeat(2))


def compiled_autograd(f, x, y):
    torch.compiler.reset()
    inputs = leaves(x, y)
    loss = f(*inputs).square().sum()
    with torch._dynamo.compiled_autograd._enable(
        torch.compile(fullgraph=True, backend="aot_eager")
    ):
        loss.backward()
    return [tensor.grad for tensor in inputs]


def exported(f, x, y):
    programs = [torch.export.export(module(f), (x + 1, y), strict=s) for s in (False, True)]
    programs.append(programs[0].run_decompositions())
    return [with_gradients(program.module(), x, y) for program in programs]


GRAPHS = [
    compiled(forward_mode, "eager"),
    compiled(forward_mode),
    compiled(nested(grad, jvp)),
    compiled(nested(grad, vmap)),
    compiled_with_dynamic_shapes,
    compiled_autograd,
    exported,
]
