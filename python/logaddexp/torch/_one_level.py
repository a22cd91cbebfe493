"""Derivatives as the built-in operators have them.

The dispatcher walks through the levels of torch.func, and the operator's autograd kernel records
the call once for each. That takes private parts of PyTorch; `_all_levels` does without.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from logaddexp.torch._private import OneLevel
from logaddexp.torch._rules import Rules


def autograd_kernel(parts: OneLevel, operator: Any, rules: Rules) -> Callable[..., Any]:
    def forward(ctx: Any, call: tuple[Any, tuple[Any, ...]], *tensors: Tensor) -> Any:
        """Were the result computed here, where autograd is off, outer levels would miss it."""
        result, ctx.options = call
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)  # those zeros would be plain, even beside a DTensor
        return result

    def backward(ctx: Any, *cotangents: Tensor | None) -> Any:
        if all(cotangent is None for cotangent in cotangents):
            return (None,) * (1 + rules.arity)
        wanted = ctx.needs_input_grad[1:]
        return None, *rules.backward(ctx.saved_tensors, ctx.options, wanted, *cotangents)

    def jvp(ctx: Any, _: None, *tangents: Tensor | None) -> Any:
        # PyTorch turns forward mode off here, which silently makes the jvp of a jvp zero. With this
        # level's tangents taken off the tensors, it can be on for the outer levels.
        with parts.set_forward_mode(True):
            primals = [forward_ad.unpack_dual(t, level=0).primal for t in ctx.saved_tensors]
            changes = [
                torch.zeros_like(p) if t is None else t
                for p, t in zip(primals, tangents, strict=True)
            ]
            return rules.jvp(primals, ctx.options, changes)

    methods: dict[str, Any] = {"forward": forward, "backward": backward, "jvp": jvp}
    methods["_compiled_autograd_key"] = parts.compiled_autograd_key
    node: Any = type(
        rules.name, (parts.function,), {k: staticmethod(f) for k, f in methods.items()}
    )

    def autograd(keys: Any, *arguments: Any) -> Any:
        with parts.below_autograd():
            result = operator.redispatch(keys & parts.keys_below_autograd, *arguments)
        call, tensors = (result, arguments[rules.arity :]), arguments[: rules.arity]
        if not parts.in_transform():
            return node.apply(call, *tensors)
        with parts.allowed():
            return node.apply(call, *tensors)

    return autograd
