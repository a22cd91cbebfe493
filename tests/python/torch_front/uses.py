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


def with_tokens(m, x, y):
    index = torch.arange(x.shape[0], device=x.device)[:, None].expand(-1, 2) % 4
    logs, entropy = m.selective_log_softmax(x * y, index, temperature=0.7, return_entropy=True)
    loss = m.cross_entropy(x, index[:, 0])
    return x * logs[:, :1] * logs[:, 1:] * entropy[:, None] * m.softmax_entropy(x, 0) * loss


def with_built_in_tokens(x, y):
    def entropy(logs, dim):
        return -(logs.exp() * logs).sum(dim, True)

    index = torch.arange(x.shape[0], device=x.device)[:, None] % 4
    logs, loss = (x * y / 0.7).log_softmax(1), -x.log_softmax(1).gather(1, index).mean()
    return x * logs.gather(1, index) ** 2 * entropy(logs, 1) * entropy(x.log_softmax(0), 0) * loss


# The operations on rows, as such functions: ours, which take the package first, and the built-in.
ROWS = {
    "sum": (
        lambda m, x, y: m.logsumexp(x * y, 1, True) * m.logsumexp(x, 0),
        lambda x, y: torch.logsumexp(x * y, 1, True) * torch.logsumexp(x, 0),
    ),
    "weighted": (
        lambda m, x, y: x * m.logsumexp(x, 1, True, b=y),
        lambda x, y: x * (x.exp() * y).sum(1, True).log(),
    ),
    "product": (
        lambda m, x, y: (
            m.logmatmulexp(m.logmatmulexp(x, x.t() * y[:, None]), x) * m.logmatmulexp(y, y)
        ),
        lambda x, y: (
            (x.exp() @ (x.t() * y[:, None]).exp() @ x.exp()).log() * (y.exp() @ y.exp()).log()
        ),
    ),
    "scan": (
        lambda m, x, y: m.logcumsumexp(x * y, 1) * m.logcumsumexp(x, 0, reverse=True),
        lambda x, y: (x * y).exp().cumsum(1).log() * x.flip(0).exp().cumsum(0).log().flip(0),
    ),
    "softmax": (
        lambda m, x, y: m.softmax(x * y, 1, where=y > y.min(), temperature=0.7) * m.softmax(x, 0),
        lambda x, y: (x * y / 0.7).masked_fill(y == y.min(), -1e4).softmax(1) * x.softmax(0),
    ),
    "log_softmax": (
        lambda m, x, y: (
            m.log_softmax(x * y, (0, 1), where=x > 0) * m.log_softmax(x, 1, temperature=3)
        ),
        lambda x, y: (x * y - (x * y).exp().sum().log()) * (x / 3).log_softmax(1),
    ),
    "tokens": (with_tokens, with_built_in_tokens),
    "kl": (
        lambda m, x, y: x * m.softmax_kl(x * y, x, 0, temperature=2),
        lambda x, y: (
            x * ((p := (x * y / 2).softmax(0)) * (p.log() - (x / 2).log_softmax(0))).sum(0)
        ),
    ),
}


def compare(use, name, function):
    x, y = torch.rand(3, 4, dtype=torch.float64) + 1.5, torch.rand(4, dtype=torch.float64)
    assert_close(use(function, x, y), use(BUILT_IN[name], x, y))


def compare_rows(use, name, package):
    x, y = torch.rand(3, 4, dtype=torch.float64) + 1.5, torch.rand(4, dtype=torch.float64) + 0.1
    ours, built_in = ROWS[name]
    assert_close(use(lambda x, y: ours(package, x, y), x, y), use(built_in, x, y))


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
EAGER_ON_ROWS = [use for use in EAGER if use not in (into_out, autocast)]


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
