"""Sums, scans and products: from the caller's arguments to a kernel or an operator."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling
from torch.overrides import handle_torch_function, has_torch_function_variadic

from logaddexp._rows import Mode, is_fast
from logaddexp.torch import _call, _matrices, _operands, _out, _private, _scans, _sharded, _sums
from logaddexp.torch._host import DTYPES, rows

Dims = int | Sequence[int] | None


class Logsumexp(torch.autograd.Function):
    """The node of a direct call. It meets no transform and no tangent, so it can be lean."""

    @staticmethod
    def forward(ctx: Any, call: tuple[Tensor, list[int], bool], x: Tensor) -> Tensor:
        result, ctx.dims, ctx.keepdim = call
        ctx.save_for_backward(x)
        ctx.set_materialize_grads(False)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor | None) -> Any:
        if grad is None:
            return None, None
        (x,) = ctx.saved_tensors
        if not is_dynamo_compiling() and not torch.is_grad_enabled():
            direct = rows.sum_backward(grad, x, None, ctx.dims, True, False, True)
            if direct is not None:
                return None, direct
        for dim in () if ctx.keepdim else sorted(ctx.dims, reverse=True):
            grad = grad.unsqueeze(dim)
        return None, _sums.backward(grad, x, ctx.dims)


class Logmatmulexp(torch.autograd.Function):
    """Likewise, for operands of two axes or more."""

    @staticmethod
    def forward(ctx: Any, result: tuple[Tensor], a: Tensor, b: Tensor) -> Tensor:
        ctx.save_for_backward(a, b)
        ctx.set_materialize_grads(False)
        return result[0]

    @staticmethod
    def backward(ctx: Any, grad: Tensor | None) -> Any:
        if grad is None:
            return None, None, None
        arguments = grad, *ctx.saved_tensors, *ctx.needs_input_grad[1:]
        is_direct = not is_dynamo_compiling() and not torch.is_grad_enabled()
        return None, *(
            (is_direct and rows.product_backward(*arguments, True))
            or _matrices.backward(*arguments)
        )


_private.shorten_backward(Logsumexp)
_private.shorten_backward(Logmatmulexp)


def _from_the_end(dim: Any, rank: int) -> int:
    index, limit = operator.index(dim), max(rank, 1)
    if not -limit <= index < limit:
        raise IndexError(f"Dimension out of range: {index} is not in [{-limit}, {limit - 1}]")
    return index - limit if index >= 0 else index


def _dims(dim: Dims, rank: int) -> list[int]:
    given = dim if isinstance(dim, (tuple, list)) else () if dim is None else (dim,)
    dims = [_from_the_end(each, rank) for each in given]
    if len(dims) > 1 and len(set(dims)) < len(dims):
        raise RuntimeError(f"a dim appears multiple times in the list of dims {list(given)}")
    return dims if dims and rank else list(range(-rank, 0))


def _asked_for(dtype: torch.dtype | None, out: object) -> torch.dtype | None:
    if dtype is None:
        return out.dtype if isinstance(out, Tensor) and out.dtype in DTYPES else None
    if dtype not in DTYPES:
        raise TypeError(f"dtype must be float16, bfloat16, float32 or float64, not {dtype}")
    return dtype


def _narrowed(x: Tensor, dtype: torch.dtype | None) -> Tensor:
    """As in torch.sum, the input is cast first. That changes nothing if the type is wider."""
    return x if dtype is None or dtype.itemsize > x.dtype.itemsize else x.to(dtype)


def _squeezed(x: Tensor, dims: list[int]) -> Tensor:
    for dim in sorted(dims):  # PyTorch 2.10's DTensor takes only one at a time
        x = x.squeeze(dim)
    return x


def _unweighted(x: Tensor, dims: list[int], keepdim: bool, dtype: torch.dtype, fast: bool) -> Any:
    if not is_dynamo_compiling():
        result = rows.sum(x, None, dims, keepdim, DTYPES.index(dtype), fast, True)
        if result is not None:
            return Logsumexp.apply((result, dims, keepdim), x) if x.requires_grad else result
    total = _sharded.logsumexp if _sharded.has_cut_rows(x, dims) else _sums.forward
    result = total(x, dims, dtype, fast)
    return result if keepdim else _squeezed(result, dims)


def logsumexp(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    b: Tensor | float | None = None,
    return_sign: bool = False,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    mode: Mode = "accurate",
) -> Any:
    """log(sum(b * e**input)) over the dims, or over all, correctly rounded.

    A weight of 0 drops its term. A negative sum gives NaN, unless `return_sign` asks for the
    logarithm of its magnitude and its sign. A wider `dtype` costs no copy.
    """
    if has_torch_function_variadic(input, b, out) and (others := _call.takers(input, b, out)):
        return handle_torch_function(
            logsumexp,
            others,
            input,
            dim,
            keepdim,
            b=b,
            return_sign=return_sign,
            dtype=dtype,
            out=out,
            mode=mode,
        )
    fast, keepdim = is_fast(mode), bool(keepdim)
    asked = _asked_for(dtype, out)
    x, weights, natural = _operands.terms(input, 1 if b is None and return_sign else b, asked)
    if x.is_cuda and torch.is_autocast_enabled("cuda"):  # as for the built-in
        natural = torch.promote_types(natural, torch.float32)
    if out is not None:
        _out.check(x, x if weights is None else weights, out)
    result_type = asked or natural
    x, sign = _narrowed(x, dtype), None
    if weights is None:
        result = _unweighted(x, _dims(dim, x.ndim), keepdim, result_type, fast)
    else:
        dims = _dims(dim, len(torch.broadcast_shapes(x.shape, weights.shape)))
        both = _sums.weighted(x, _narrowed(weights, dtype), dims, result_type)
        result, sign = both if keepdim else (_squeezed(t, dims) for t in both)
        sign = sign.detach()
        if not return_sign:
            result = result + torch.where(sign < 0, math.nan, torch.full_like(sign, -0.0))
    if out is not None:
        result = _out.copy(result, out, out is input or out is b)
    return (result, sign) if return_sign else result


def logcumsumexp(
    input: Tensor,
    dim: int,
    *,
    reverse: bool = False,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    mode: Mode = "accurate",
) -> Tensor:
    """The logsumexp of each prefix along the dim, or in `reverse` of each suffix.

    Both modes round correctly.
    """
    result: Tensor | None = None
    if has_torch_function_variadic(input, out) and (others := _call.takers(input, out)):
        handed: Tensor = handle_torch_function(
            logcumsumexp, others, input, dim, reverse=reverse, dtype=dtype, out=out, mode=mode
        )
        return handed
    is_fast(mode)
    asked = _asked_for(dtype, out)
    x, _, natural = _operands.terms(input, None, asked)
    if out is not None:
        _out.check(x, x, out)
    result_type = asked or natural
    axis = _from_the_end(dim, x.ndim), bool(reverse)
    values = _narrowed(x if x.ndim else x[None], dtype)
    if not is_dynamo_compiling() and not (x.requires_grad and torch.is_grad_enabled()):
        result = rows.scan(values, *axis, DTYPES.index(result_type), True)
    scanned: Tensor = _scans.forward(values, *axis, result_type) if result is None else result
    scanned = scanned if x.ndim else scanned[0]
    return scanned if out is None else _out.copy(scanned, out, out is input)


def _multiply(a: Tensor, b: Tensor, dtype: torch.dtype) -> Any:
    if (
        not is_dynamo_compiling()
        and (result := rows.product(a, b, DTYPES.index(dtype), True)) is not None
    ):
        return Logmatmulexp.apply((result,), a, b) if a.requires_grad or b.requires_grad else result
    return _matrices.forward(a, b, dtype)


def logmatmulexp(
    input: Tensor, other: Tensor, *, out: Tensor | None = None, mode: Mode = "accurate"
) -> Tensor:
    """The logsumexp over k of input[..., i, k] + other[..., k, j], with the shapes of `matmul`.

    It is correctly rounded up to float32, and the same in both modes.
    """
    result: Tensor
    if has_torch_function_variadic(input, other, out) and (
        others := _call.takers(input, other, out)
    ):
        result = handle_torch_function(logmatmulexp, others, input, other, out=out, mode=mode)
        return result
    is_fast(mode)
    if not (isinstance(input, Tensor) and isinstance(other, Tensor)):
        raise TypeError(
            f"both operands must be tensors, not {type(input).__name__} and {type(other).__name__}"
        )
    asked = _asked_for(None, out)
    a, b, natural = _operands.terms(input, other, asked, "other")
    assert b is not None
    _matrices.check_shapes(a, b)
    if out is not None:
        _out.check(a, b, out)
    result = _multiply(
        a if a.ndim > 1 else a[None], b if b.ndim > 1 else b[:, None], asked or natural
    )
    if a.ndim == 1:
        result = result.squeeze(-2)
    if b.ndim == 1:
        result = result.squeeze(-1)
    return result if out is None else _out.copy(result, out, out is input or out is other)
