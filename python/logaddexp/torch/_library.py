"""Registers an operator with PyTorch, so that every transform can take it, in any nesting."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from logaddexp._native import DEVICES
from logaddexp.torch import _all_levels, _one_level, _private
from logaddexp.torch._rules import Rules

_library = torch.library.Library("logaddexp", "DEF")

# A graph can enter forward mode behind the back of the probe, but not while it is being traced.
_may_meet_tangents = False


def _direct_first(direct: Callable[..., Any], autograd: Callable[..., Any]) -> Callable[..., Any]:
    """For compiled graphs, which call the operator on plain tensors."""

    def kernel(keys: Any, *arguments: Any) -> Any:
        global _may_meet_tangents
        if not _may_meet_tangents:
            if (result := direct(*arguments)) is not None:
                return result
            _may_meet_tangents = not _private.is_outside_forward_mode()
        return autograd(keys, *arguments)

    return kernel


def register(schema: str, rules: Rules) -> Callable[..., Any]:
    name = _library.define(schema, tags=torch.Tag.pt2_compliant_tag)
    operator: Callable[..., Any] = getattr(torch.ops.logaddexp, name).default
    for device in DEVICES:
        _library.impl(name, rules.kernel, device.upper())
    torch.library.register_fake(f"logaddexp::{name}", rules.fake, lib=_library)
    torch.library.register_vmap(
        f"logaddexp::{name}", partial(rules.batching, operator), lib=_library
    )
    if _private.ONE_LEVEL:
        autograd = _one_level.autograd_kernel(_private.ONE_LEVEL, operator, rules)
    else:
        autograd = _all_levels.autograd_kernel(_library, operator, rules)
    if rules.direct:
        autograd = _direct_first(rules.direct, autograd)
    _library.impl(name, autograd, "Autograd", with_keyset=True)
    return operator
