"""The two registered operators, and their derivatives.

Every derivative is written with the backward operator, which multiplies by a weight. So derivatives
of any order exist, and none meets inf - inf or 0 / 0.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from logaddexp._native import DEVICES
from logaddexp.torch import _batching, _kernels
from logaddexp.torch._eager import is_plain
from logaddexp.torch._kernels import Gradients, native


def dispatch_forward(x: Tensor, y: Tensor, base2: bool, fast: bool) -> Tensor:
    result: Tensor = torch.ops.logaddexp.logaddexp.default(x, y, base2, fast)
    return result


def eager_forward(x: Tensor, y: Tensor, base2: bool, fast: bool) -> Tensor:
    """What the dispatcher would do with plain tensors."""
    if native.same_layout(x, y):
        result = torch.empty_like(x)
        native.forward(x, y, result, base2, fast)
    else:
        result = _kernels.forward(x, y, base2, fast)
    if x.requires_grad or y.requires_grad:
        result = _record_forward((result, base2, fast), x, y)
    return result


def _backward(
    grad: Tensor, x: Tensor, y: Tensor, base2: bool, want_x: bool, want_y: bool
) -> Gradients:
    if not torch.is_grad_enabled() and is_plain(grad, x) and is_plain(grad, y):
        return _kernels.backward(grad, x, y, base2, want_x, want_y)
    grad_x, grad_y = torch.ops.logaddexp.logaddexp_backward(grad, x, y, base2, want_x, want_y)
    return grad_x, grad_y


def _widen(dtype: torch.dtype, *tensors: Tensor) -> list[Tensor]:
    """In dtype, or in float32 if that is wider, lest terms overflow where their sum does not."""
    return [t.to(torch.float64 if dtype == torch.float64 else torch.float32) for t in tensors]


def _weighted(factor: Tensor, x: Tensor, y: Tensor, base2: bool) -> Tensor:
    """factor times the derivative in x, with no sum."""
    x, y = torch.broadcast_tensors(x, y)
    product, _ = _backward(factor.expand(x.shape), x, y, base2, True, False)
    assert product is not None
    return product


def _slope(x: Tensor, y: Tensor, dx: Tensor, dy: Tensor, base2: bool) -> Tensor:
    """The result's change along (dx, dy)."""
    return _weighted(dx, x, y, base2) + _weighted(dy, y, x, base2)


def _curvature(
    grad: Tensor, x: Tensor, y: Tensor, dx: Tensor, dy: Tensor, base2: bool
) -> tuple[Tensor, Tensor]:
    """The two gradients' change along (dx, dy): the Hessian is ln(base) wx wy [[1,-1],[-1,1]]."""
    a, b = _weighted(grad, x, y, base2), _weighted(dx - dy, y, x, base2)
    # A weight of 0 gives 0 even if the other factor is infinite.
    change = torch.where(a.isinf() & (b == 0), 0, a) * torch.where(b.isinf() & (a == 0), 0, b)
    if base2:
        change = change * math.log(2)
    return change.sum_to_size(x.shape), -change.sum_to_size(y.shape)


@contextmanager
def _primals(ctx: Any) -> Iterator[list[Tensor]]:
    """The saved tensors, for a jvp.

    PyTorch turns forward autograd off in a jvp, which silently makes the jvp of a jvp zero. With
    this level's tangents taken off the tensors, it can be on for the outer levels.
    """
    with forward_ad._set_fwd_grad_enabled(True):
        yield [forward_ad.unpack_dual(t, level=0).primal for t in ctx.saved_tensors]


class _Recorder(_SingleLevelFunction):
    """Only records a call, given as a tuple of its result and options.

    Were the result computed in forward(), where autograd is off, the outer levels of torch.func
    would miss it. The public Function would take a detour through those levels, which the
    dispatcher is already walking.
    """

    apply: ClassVar[Callable[..., Any]]

    @staticmethod
    def _compiled_autograd_key(ctx: Any) -> tuple[int]:
        return (ctx._autograd_function_id,)


class LogAddExp(_Recorder):
    @staticmethod
    def forward(ctx: Any, call: tuple[Tensor, bool, bool], x: Tensor, y: Tensor) -> Tensor:
        result, ctx.base2, _ = call
        ctx.save_for_backward(x, y)
        ctx.save_for_forward(x, y)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, y = ctx.saved_tensors
        if not x.dtype == y.dtype == grad.dtype:  # saved_tensors_hooks may unpack to another type
            x, y = x.to(grad.dtype), y.to(grad.dtype)
        _, want_x, want_y = ctx.needs_input_grad
        return None, *_backward(grad, x, y, ctx.base2, want_x, want_y)

    @staticmethod
    def jvp(ctx: Any, _: None, dx: Tensor, dy: Tensor) -> Tensor:
        with _primals(ctx) as (x, y):
            dtype = x.dtype
            x, y, dx, dy = _widen(dtype, x, y, dx, dy)
            return _slope(x, y, dx, dy, ctx.base2).to(dtype)


class LogAddExpGradients(_Recorder):
    @staticmethod
    def forward(
        ctx: Any, call: tuple[Gradients, bool, bool, bool], grad: Tensor, x: Tensor, y: Tensor
    ) -> Gradients:
        result, ctx.base2, ctx.want_x, ctx.want_y = call
        ctx.save_for_backward(grad, x, y)
        ctx.save_for_forward(grad, x, y)
        return result

    @staticmethod
    def backward(ctx: Any, dx: Tensor, dy: Tensor) -> tuple[Tensor | None, ...]:
        dtype = (dx if ctx.want_x else dy).dtype  # autograd casts the results back to it
        grad, x, y = ctx.saved_tensors
        dx = dx if ctx.want_x else x.new_zeros(())
        dy = dy if ctx.want_y else y.new_zeros(())
        grad, x, y, dx, dy = _widen(dtype, grad, x, y, dx, dy)
        slope = _slope(x, y, dx, dy, ctx.base2) if ctx.needs_input_grad[1] else None
        return None, slope, *_curvature(grad, x, y, dx, dy, ctx.base2)

    @staticmethod
    def jvp(ctx: Any, _: None, dgrad: Tensor, dx: Tensor, dy: Tensor) -> Gradients:
        with _primals(ctx) as (grad, x, y):
            dtype = x.dtype
            grad, x, y, dgrad, dx, dy = _widen(dtype, grad, x, y, dgrad, dx, dy)
            of_x, of_y = _backward(dgrad, x, y, ctx.base2, ctx.want_x, ctx.want_y)
            bend_x, bend_y = _curvature(grad, x, y, dx, dy, ctx.base2)
            return (
                None if of_x is None else (of_x + bend_x).to(dtype),
                None if of_y is None else (of_y + bend_y).to(dtype),
            )


def _register(
    name: str,
    signature: str,
    kernel: Callable[..., Any],
    fake: Callable[..., Any],
    batching: Callable[..., Any],
    record: Callable[..., Any],
) -> None:
    _library.define(name + signature, tags=torch.Tag.pt2_compliant_tag)
    operator = getattr(torch.ops.logaddexp, name).default
    tensors = signature.count("Tensor ")  # the options follow them

    def autograd(keys: torch._C.DispatchKeySet, *arguments: object) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            result = operator.redispatch(keys & torch._C._after_autograd_keyset, *arguments)
        with enable_single_level_autograd_function():
            return record((result, *arguments[tensors:]), *arguments[:tensors])

    for device in DEVICES:
        _library.impl(name, kernel, device.upper())
    _library.impl(name, autograd, "Autograd", with_keyset=True)
    torch.library.register_fake(operator, fake, lib=_library)
    torch.library.register_vmap(operator, batching, lib=_library)


_library = torch.library.Library("logaddexp", "DEF")
_record_forward = LogAddExp.apply
_register(
    "logaddexp",
    "(Tensor x, Tensor y, bool base2, bool fast) -> Tensor",
    _kernels.forward,
    _kernels.fake_forward,
    _batching.forward,
    _record_forward,
)
_register(
    "logaddexp_backward",
    "(Tensor grad, Tensor x, Tensor y, bool base2, bool want_x, bool want_y) -> (Tensor, Tensor)",
    _kernels.backward,
    _kernels.fake_backward,
    _batching.backward,
    LogAddExpGradients.apply,
)
