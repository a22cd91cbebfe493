"""The switch for PyTorch: where its functions are, and what its other parts must be told."""

from contextlib import ExitStack, suppress
from functools import cache
from pkgutil import resolve_name
from types import BuiltinFunctionType
from typing import Any

import torch
from torch.overrides import handle_torch_function, has_torch_function

from logaddexp._switch import _route, _tensors
from logaddexp._switch._in_place import reroute
from logaddexp._switch._route import Server
from logaddexp._switch._stand_in import Method, StandIn, rebind, shadow

_OWNERS = ("torch", "torch.special")


class _Function(StandIn):
    def __init__(self, name: str, serve: Server, original: Any) -> None:
        super().__init__(name, serve, original)
        with suppress(AttributeError, ImportError):  # TorchScript knows a built-in by its id
            table = resolve_name("torch.jit._builtins")
            if operator := table._find_builtin(original):
                table._register_builtin(self, operator)

    def _pass_on(self, /, *arguments: Any, **keywords: Any) -> Any:
        """The original would name itself to __torch_function__, and fail `func is torch.f`."""
        operands = (*arguments, *keywords.values())
        if has_torch_function(operands):
            return handle_torch_function(self, operands, *arguments, **keywords)
        return self.__wrapped__(*arguments, **keywords)


_function = cache(_Function)  # so that the id is never reused


def _is_internal(module: str) -> bool:
    return module.startswith("torch.") and module not in _OWNERS


def install(undo: ExitStack) -> None:
    """The modules of torch.nn, and its functional log_softmax, call what is patched here."""
    _route.is_compiling = torch.compiler.is_dynamo_compiling
    functions = []
    for name, serve in _tensors.BUILT_INS.items():
        for owner in _OWNERS:
            original = getattr(resolve_name(owner), name, None)
            if isinstance(original, BuiltinFunctionType):
                functions.append(_function(f"{owner}.{name}", serve, original))
        method = Method(f"torch.Tensor.{name}", serve, getattr(torch.Tensor, name))
        shadow(torch.Tensor, name, method, undo)
    rebind(functions, _is_internal, undo)
    reroute("torch.nn.functional.cross_entropy", _tensors.cross_entropy, undo)
