"""Sums, scans and products: from the caller's arguments to a kernel or an operator."""

import math
from typing import Any, Literal, overload

import torch
from torch import Tensor
from torch.overrides import handle_torch_function, has_torch_function_variadic

from logaddexp._arguments import Mode, is_fast
from logaddexp.torch import _call, _operands, _out, _sharded
from logaddexp.torch._options import (
    Dims,
    alone,
    asked_for,
    autocast,
    dims_of,
    from_the_end,
    mask_of,
    narrowed,
)
from logaddexp.torch._row_operator import squeezed
from logaddexp.torch._schemas import FAST_SCAN, FAST_WEIGHTED_SUM, PRODUCT, SCAN, SUM, WEIGHTED_SUM


def _complex(x: Tensor, dtype: torch.dtype | None) -> Tensor:
    if dtype is not None and not dtype.is_complex:
        raise TypeError(f"dtype must be complex, as input is, not {dtype}")
    return x if dtype is None else x.to(dtype)


def _unweighted(x: Tensor, dims: list[int], keepdim: bool, dtype: torch.dtype, fast: bool) -> Any:
    if type(x) is Tensor or not _sharded.has_cut_rows(x, dims):
        return SUM(x, dims, dtype, fast, keepdim=keepdim)
    result = _sharded.logsumexp(x, dims, dtype)
    return result if keepdim else squeezed(result, dims)


@overload
def logsumexp(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    b: Tensor | float | None = None,
    return_sign: Literal[False] = False,
    where: Tensor | None = None,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    mode: Mode = "accurate",
    axis: Dims = None,
    keepdims: bool = False,
) -> Tensor: ...
@overload
def logsumexp(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    b: Tensor | float | None = None,
    return_sign: Literal[True],
    where: Tensor | None = None,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    mode: Mode = "accurate",
    axis: Dims = None,
    keepdims: bool = False,
) -> tuple[Tensor, Tensor]: ...
@overload
def logsumexp(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    b: Tensor | float | None = None,
    return_sign: bool = False,
    where: Tensor | None = None,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    mode: Mode = "accurate",
    axis: Dims = None,
    keepdims: bool = False,
) -> Tensor | tuple[Tensor, Tensor]: ...
def logsumexp(
    input: Tensor,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    b: Tensor | float | None = None,
    return_sign: bool = False,
    where: Tensor | None = None,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    mode: Mode = "accurate",
    axis: Dims = None,
    keepdims: bool = False,
) -> Any:
    """log(sum(b * e**input)), correctly rounded. It takes the place of torch.logsumexp.

    Args:
        input: The logarithms of the terms.
        dim: The dimension or dimensions to add up. By default, all.
        keepdim: Whether the summed dimensions stay in the result, with a length of 1.
        b: Weights of either sign, which broadcast with the values. A weight of 0 drops its term.
        return_sign: Whether to return the logarithm of the sum's magnitude, and the sum's sign.
            Otherwise a negative sum gives NaN.
        where: Bools that broadcast to the terms. False drops a term.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        out: A tensor to write the result into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.
        axis, keepdims: Other names for `dim` and `keepdim`, as in PyTorch.

    Returns:
        The logarithms, or those and the signs.

    >>> logsumexp(torch.zeros(2, 1000, dtype=torch.bfloat16), -1, dtype=torch.float32)
    tensor([6.9078, 6.9078])
    """
    dim, keepdim = dim if axis is None else alone(axis, dim), keepdim or keepdims
    if has_torch_function_variadic(input, b, where, out) and (
        others := _call.takers(input, b, where, out)
    ):
        return handle_torch_function(
            logsumexp,
            others,
            input,
            dim,
            keepdim,
            b=b,
            return_sign=return_sign,
            where=where,
            dtype=dtype,
            out=out,
            mode=mode,
        )
    fast, keepdim = is_fast(mode), bool(keepdim)
    is_weighted = b is not None or return_sign or where is not None
    if not is_weighted and isinstance(input, Tensor) and input.dtype.is_complex:
        return torch.logsumexp(_complex(input, dtype), dims_of(dim, input.ndim), keepdim, out=out)
    asked, weights = asked_for(dtype, out), None
    if is_weighted:
        x, weights, natural = _operands.weighted(input, 1 if b is None else b, asked)
    else:
        x, natural = _operands.values(input, asked)
    if out is not None:
        _out.check(x, x if weights is None else weights, out)
    result_type = asked or autocast(x, natural)
    x, sign = narrowed(x, dtype), None
    if weights is None:
        result = _unweighted(x, dims_of(dim, x.ndim), keepdim, result_type, fast)
    else:
        shape = _operands.shape_of_terms(x, weights)
        dims = dims_of(dim, len(shape))
        if (
            isinstance(b, Tensor) and b.dtype.is_floating_point and b.ndim
        ):  # others count as numbers
            weights = narrowed(weights, dtype)
        if where is not None:
            weights = torch.where(mask_of(where, shape, x.device), weights, 0)
        total = FAST_WEIGHTED_SUM if fast else WEIGHTED_SUM
        result, sign = total(x, weights, dims, result_type, keepdim=keepdim)
        sign = sign.detach()
        if not return_sign:
            result = result + torch.where(sign < 0, math.nan, torch.full_like(sign, -0.0))
    if out is not None:
        result = _out.copy(result, out, out is input or out is b)
    return (result, sign) if return_sign else result


def _complex_scan(x: Tensor, dim: int, reverse: bool, out: Tensor | None) -> Tensor:
    if not reverse:
        return torch.logcumsumexp(x, dim, out=out)
    result = torch.logcumsumexp(x.flip(dim), dim, out=out)
    return result.flip(dim) if out is None else out.copy_(result.flip(dim))


def logcumsumexp(
    input: Tensor,
    dim: int | None = None,
    *,
    reverse: bool = False,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
    mode: Mode = "accurate",
    axis: int | None = None,
) -> Tensor:
    """log(cumsum(e**input)): the logsumexp of each prefix, correctly rounded.

    Args:
        input: The logarithms of the terms.
        dim: The dimension to go along. It is required.
        reverse: Whether to add up each suffix instead.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        out: A tensor to write the result into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.
        axis: Another name for `dim`, as in PyTorch.

    >>> logcumsumexp(torch.tensor([0.5, 0.25, 0.125]).log(), 0, reverse=True).exp()
    tensor([0.8750, 0.3750, 0.1250])
    """
    dim = dim if axis is None else alone(axis, dim)
    if has_torch_function_variadic(input, out) and (others := _call.takers(input, out)):
        handed: Tensor = handle_torch_function(
            logcumsumexp, others, input, dim, reverse=reverse, dtype=dtype, out=out, mode=mode
        )
        return handed
    scan = FAST_SCAN if is_fast(mode) else SCAN
    if isinstance(input, Tensor) and input.dtype.is_complex:
        return _complex_scan(_complex(input, dtype), from_the_end(dim, input.ndim), reverse, out)
    asked = asked_for(dtype, out)
    x, natural = _operands.values(input, asked)
    if out is not None:
        _out.check(x, x, out)
    result_type = asked or natural
    along = from_the_end(dim, x.ndim), bool(reverse)
    result = scan(narrowed(x if x.ndim else x[None], dtype), *along, result_type)
    scanned: Tensor = result if x.ndim else result[0]
    return scanned if out is None else _out.copy(scanned, out, out is input)


def _check_matrices(a: Tensor, b: Tensor) -> None:
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise RuntimeError(f"shapes {list(a.shape)} and {list(b.shape)} cannot be multiplied")
    if a.ndim > 2 and b.ndim > 2 and a.shape[:-2] != b.shape[:-2]:
        try:
            torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        except RuntimeError:
            raise RuntimeError(
                f"the batches of shapes {list(a.shape)} and {list(b.shape)} do not broadcast"
            ) from None


def logmatmulexp(
    input: Tensor, other: Tensor, *, out: Tensor | None = None, mode: Mode = "accurate"
) -> Tensor:
    """log(e**input @ e**other), with no underflow and without holding all the terms in memory.

    It is correctly rounded up to float32. In float64 its relative error is under 2**-40.

    Args:
        input, other: Matrices or vectors of logarithms, with the shapes that `matmul` takes.
        out: A tensor to write the result into.
        mode: Checked, but both modes give the same result.

    >>> logmatmulexp(torch.full((2,), -1000.0), torch.tensor([[0, 0], [0, -torch.inf]]))
    tensor([ -999.3068, -1000.0000])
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
    asked = asked_for(None, out)
    a, b, natural = _operands.matrices(input, other, asked)
    _check_matrices(a, b)
    if out is not None:
        _out.check(a, b, out)
    result = PRODUCT(
        a if a.ndim > 1 else a[None], b if b.ndim > 1 else b[:, None], asked or natural
    )
    if a.ndim == 1:
        result = result.squeeze(-2)
    if b.ndim == 1:
        result = result.squeeze(-1)
    return result if out is None else _out.copy(result, out, out is input or out is other)
