"""The autograd node of every operator."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from logaddexp.torch import _private


def node_class(
    name: str, rule: Callable[..., Any], has_summary: bool, base: type, **others: Any
) -> Any:
    """Its apply((result, options), *tensors) records a call. `rule` is `Rules.backward`."""
    has_jvp = "jvp" in others

    def forward(ctx: Any, call: tuple[Any, tuple[Any, ...]], *tensors: Tensor | None) -> Any:
        """Were the result computed here, where autograd is off, outer levels would miss it."""
        result, ctx.options = call
        if has_summary:
            ctx.mark_non_differentiable(result[-1])
            ctx.save_for_backward(*tensors, result[-1])
        else:
            ctx.save_for_backward(*tensors)
        if has_jvp:
            ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)  # those zeros would be plain, even beside a DTensor
        return result

    def backward(ctx: Any, *cotangents: Tensor | None) -> Any:
        if cotangents[0] is None and all(each is None for each in cotangents):
            return (None,) * len(ctx.needs_input_grad)
        return None, *rule(ctx.saved_tensors, ctx.options, ctx.needs_input_grad[1:], *cotangents)

    methods = {"forward": forward, "backward": backward, **others}
    return type(name, (base,), {key: staticmethod(method) for key, method in methods.items()})


def recorder(name: str, rule: Callable[..., Any], has_summary: bool = False) -> Any:
    """For a direct call. It meets no transform and no tangent, so its node can be lean."""
    node = node_class(name, rule, has_summary, torch.autograd.Function)
    _private.shorten_backward(node)
    return node.apply
