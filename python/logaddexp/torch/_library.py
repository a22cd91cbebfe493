"""Registers an operator with PyTorch, so that every transform can take it, in any nesting."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from logaddexp._native import DEVICES
from logaddexp.torch import _all_levels, _one_level, _private
from logaddexp.torch._host import host
from logaddexp.torch._rules import Rules

_library = torch.library.Library("logaddexp", "DEF")
_FOR_ONNX: dict[Any, Callable[..., Any]] = {}  # by operator


def call(operator: Any, *arguments: Any) -> Any:
    """For the public functions. The older ONNX exporter records an operator before any kernel."""
    is_traced = torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
    is_exported = is_traced and torch.onnx.is_in_onnx_export()
    return (_FOR_ONNX.get(operator, operator) if is_exported else operator)(*arguments)


def _onnx_first(standard: Callable[..., Any], autograd: Callable[..., Any]) -> Callable[..., Any]:
    """The ONNX exporter traces a program again, on tensors of its own, and so sees the formula."""

    def kernel(keys: Any, *arguments: Any) -> Any:
        if type(arguments[0]) is not torch.Tensor and torch.onnx.is_in_onnx_export():
            return standard(*arguments)
        return autograd(keys, *arguments)

    return kernel


def _direct_first(rules: Rules, autograd: Callable[..., Any]) -> Callable[..., Any]:
    """For compiled graphs, which call the operator on plain tensors."""

    def kernel(keys: Any, *arguments: Any) -> Any:
        for tensor in arguments[: rules.arity]:
            # A graph can enter forward mode behind the back of the probes.
            if not host.is_plain(tensor) or _private.unpack_dual(tensor, level=0)[1] is not None:
                return autograd(keys, *arguments)
        result = rules.direct and rules.direct(*arguments)
        return autograd(keys, *arguments) if result is None else result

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
    if rules.onnx:
        _FOR_ONNX[operator] = rules.onnx
        autograd = _onnx_first(rules.onnx, autograd)
    if rules.direct:
        autograd = _direct_first(rules, autograd)
    _library.impl(name, autograd, "Autograd", with_keyset=True)
    return operator
