"""Derivatives as the built-in operators have them.

The dispatcher walks through the levels of torch.func, and the operator's autograd kernel records
the call once for each. That takes private parts of PyTorch; `_all_levels` does without.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from logaddexp.torch._node import node_class
from logaddexp.torch._private import OneLevel
from logaddexp.torch._rules import Rules, is_real


def autograd_kernel(parts: OneLevel, operator: Any, rules: Rules) -> Callable[..., Any]:
    def jvp(ctx: Any, _: None, *tangents: Tensor | None) -> Any:
        # PyTorch turns forward mode off here, which silently makes the jvp of a jvp zero. With this
        # level's tangents taken off the tensors, it can be on for the outer levels.
        with parts.set_forward_mode(True):
            primals = [
                forward_ad.unpack_dual(t, level=0).primal if is_real(t) else t
                for t in ctx.saved_tensors
            ]
            changes = [
                torch.zeros_like(p) if t is None and is_real(p) else t
                for p, t in zip(primals, tangents, strict=True)
            ]
            return rules.jvp(primals, ctx.options, changes)

    key = parts.compiled_autograd_key
    node = node_class(
        rules.name,
        rules.backward,
        rules.has_summary,
        parts.function,
        jvp=jvp,
        _compiled_autograd_key=key,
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
