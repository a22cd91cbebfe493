"""Registers an operator with PyTorch, so that every transform can take it, in any nesting."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from logaddexp._native import DEVICES

_library = torch.library.Library("logaddexp", "DEF")


class Recorder(_SingleLevelFunction):
    """Only records a call. It is applied to a tuple that holds the result, and the operands.

    Were the result computed in forward(), where autograd is off, the outer levels of torch.func
    would miss it. The public Function would take a detour through those levels, which the
    dispatcher is already walking.
    """

    apply: ClassVar[Callable[..., Any]]

    @staticmethod
    def _compiled_autograd_key(ctx: Any) -> tuple[int]:
        return (ctx._autograd_function_id,)


@contextmanager
def primals(ctx: Any) -> Iterator[list[Tensor]]:
    """The saved tensors, for a jvp.

    PyTorch turns forward autograd off in a jvp, which silently makes the jvp of a jvp zero. With
    this level's tangents taken off the tensors, it can be on for the outer levels.
    """
    with forward_ad._set_fwd_grad_enabled(True):
        yield [forward_ad.unpack_dual(t, level=0).primal for t in ctx.saved_tensors]


def register(
    schema: str,
    *,
    kernel: Callable[..., Any],
    fake: Callable[..., Any],
    batching: Callable[..., Any],
    record: Callable[..., Any],
) -> Callable[..., Any]:
    """The new operator. `batching` is handed it first, and `record` its result."""
    name = _library.define(schema, tags=torch.Tag.pt2_compliant_tag)
    operator: torch._ops.OpOverload = getattr(torch.ops.logaddexp, name).default

    def autograd(keys: torch._C.DispatchKeySet, *arguments: object) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            result = operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)
        with enable_single_level_autograd_function():
            return record(result, *arguments)

    for device in DEVICES:
        _library.impl(name, kernel, device.upper())
    _library.impl(name, autograd, "Autograd", with_keyset=True)
    torch.library.register_fake(operator, fake, lib=_library)
    torch.library.register_vmap(operator, partial(batching, operator), lib=_library)
    return operator
