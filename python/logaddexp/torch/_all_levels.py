"""Derivatives through PyTorch's public Function, which walks the levels of torch.func by itself.

It is several times slower than `_one_level`, and PyTorch refuses to functionalize its derivatives.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

from logaddexp.torch._rules import Rules, is_real

_TRANSFORMS = "FuncTorchDynamicLayerFrontMode"  # the dispatch key in front of every level

Tensors = tuple[Tensor, ...]


def _save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.call, *tensors = inputs
    ctx.save_for_backward(*tensors)
    ctx.save_for_forward(*tensors)


def _of_reals(formula: Callable[..., Tensors], tensors: Tensors) -> Callable[..., Tensors]:
    """With the operands that have no derivatives filled in."""

    def function(*reals: Tensor) -> Tensors:
        given = iter(reals)
        return formula(*(next(given) if is_real(t) else t for t in tensors))

    return function


class _Formula(Function):
    """Any function of tensors. In a jvp, only a Function keeps the tangents of outer levels."""

    generate_vmap_rule = True
    setup_context = staticmethod(_save)

    @staticmethod
    def forward(formula: Callable[..., Tensors], *tensors: Tensor) -> Tensors:
        return formula(*tensors)

    @staticmethod
    def backward(ctx: Any, *cotangents: Tensor) -> Any:
        # Views, since func.vjp fails on what a finished transform has saved.
        tensors = ctx.saved_tensors
        primals = (t.view_as(t) for t in tensors if is_real(t))
        gradients = iter(torch.func.vjp(_of_reals(ctx.call, tensors), *primals)[1](cotangents))
        return None, *(next(gradients) if is_real(t) else None for t in tensors)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Tensor) -> Any:
        formula, count = ctx.call, len(tangents)

        def derivative(*both: Tensor) -> Any:
            places = [i for i in range(count) if is_real(both[i])]
            primals = tuple(both[i].contiguous() for i in places)  # func.jvp refuses expanded ones
            steps = tuple(both[count + i] for i in places)
            return torch.func.jvp(_of_reals(formula, both[:count]), primals, steps)[1]

        return _Formula.apply(derivative, *ctx.saved_tensors, *tangents)


@dataclass
class _Call:
    run: Callable[..., Any]
    options: Sequence[Any]


def autograd_kernel(
    library: torch.library.Library, operator: Any, rules: Rules
) -> Callable[..., Any]:
    """Also registers the kernel that torch.func calls."""

    def forward(call: _Call, *tensors: Tensor) -> Any:
        return call.run(*tensors, *call.options)

    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        _save(ctx, inputs, output)
        ctx.present = [t is not None for t in output] if isinstance(output, tuple) else None
        if rules.has_summary:
            ctx.mark_non_differentiable(output[-1])
            ctx.present[-1] = False

    def backward(ctx: Any, *cotangents: Tensor) -> Any:
        wanted = ctx.needs_input_grad[1:]
        return None, *rules.backward(ctx.saved_tensors, ctx.call.options, wanted, *cotangents)

    def jvp(ctx: Any, _: None, *tangents: Tensor) -> Any:
        options, present = ctx.call.options, ctx.present

        def formula(*both: Tensor) -> Tensors:
            changes = rules.jvp(both[: rules.arity], options, both[rules.arity :])
            return (changes,) if present is None else tuple(t for t in changes if t is not None)

        changes = iter(_Formula.apply(formula, *ctx.saved_tensors, *tangents))
        return tuple(next(changes) if is_present else None for is_present in present or [True])

    def vmap(info: Any, dims: tuple[Any, ...], call: _Call, *tensors: Tensor) -> Any:
        return rules.batching(operator, info, dims[1:], *tensors, *call.options)

    methods: tuple[Any, ...] = (forward, setup_context, backward, jvp, vmap)
    node: Any = type(rules.name, (Function,), {f.__name__: staticmethod(f) for f in methods})

    def apply(run: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        return node.apply(_Call(run, arguments[rules.arity :]), *arguments[: rules.arity])

    def autograd(keys: Any, *arguments: Any) -> Any:
        below = keys.remove(keys.highestPriorityTypeId())
        return apply(lambda *again: operator.redispatch(below, *again), arguments)

    with suppress(RuntimeError):  # no such key
        next_level = torch.library.get_kernel(operator, _TRANSFORMS)

        def transforms(keys: Any, *arguments: Any) -> Any:
            try:
                return apply(operator, arguments)
            except RuntimeError as error:
                if "Functionalize" not in str(error):
                    raise
                return next_level.call_boxed(keys, *arguments)

        library.impl(operator, transforms, _TRANSFORMS, with_keyset=True)
    return autograd
