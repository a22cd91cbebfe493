"""The operators of logsumexp, and their derivatives. `_calculus` has the formulas.

As for the pairs, only the backward operator and `product` multiply. Axes count from the end, and
stay in the result.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from logaddexp import _calculus
from logaddexp.torch import _batching, _library, _onnx
from logaddexp.torch._derivatives import widen, widest
from logaddexp.torch._host import DTYPES, empty_gradients, empty_result, rows
from logaddexp.torch._overflow import retried
from logaddexp.torch._product import TORCH, product
from logaddexp.torch._rules import Rules

Dims = Sequence[int]


def shape_of_result(terms: Sequence[Tensor], dims: Dims) -> list[int]:
    """`terms` is x, and b if there is one."""
    shape = list(torch.broadcast_shapes(*(t.shape for t in terms)))
    for dim in dims:
        shape[dim] = 1
    return shape


def _gradients(grad: Tensor, terms: Sequence[Tensor], dims: Dims, wanted: Sequence[bool]) -> Any:
    if len(terms) == 1:
        return (backward(grad, terms[0], dims),)
    return weighted_backward(grad, *terms, dims, *wanted)


def _slopes(terms: Sequence[Tensor], dims: Dims) -> Any:
    ones = terms[0].new_ones(shape_of_result(terms, dims))
    return _gradients(ones, torch.broadcast_tensors(*terms), dims, (True, True))


def _change(
    terms: Sequence[Tensor], slopes: Sequence[Tensor], steps: Sequence[Tensor], dims: Dims
) -> Tensor:
    """The result's change along the steps."""
    change: Tensor = _calculus.change_of_sum(TORCH, slopes, steps, dims)
    if len(terms) == 1 or 0 in slopes[0].shape:
        return change
    (x, b), (_, p) = terms, slopes
    return retried(
        change,
        lambda: _calculus.change_of_cancelling_sum(
            TORCH, lambda sizes: _slopes([x, sizes], dims), b, p, steps, dims
        ),
    )


def _curvature(
    grad: Tensor,
    terms: Sequence[Tensor],
    slopes: Sequence[Tensor],
    steps: Sequence[Tensor],
    dims: Dims,
) -> list[Tensor]:
    """The gradients' change along the steps, which are halved lest their differences overflow."""
    halves = _calculus.change_of_slopes(TORCH, slopes, [step / 2 for step in steps], dims)
    return [2 * product(grad, h).sum_to_size(t.shape) for h, t in zip(halves, terms, strict=True)]


def _backward(
    terms: Sequence[Tensor], options: Any, wanted: Any, grad: Tensor | None, *_: Any
) -> Any:
    return (None,) * len(terms) if grad is None else _gradients(grad, terms, options[0], wanted)


def jvp(terms: Sequence[Tensor], options: Any, steps: Sequence[Tensor]) -> Any:
    dims, dtype = options[:2]
    wide = torch.promote_types(dtype, widest(*terms))
    terms = widen(wide, *terms)
    change = _change(terms, _slopes(terms, dims), widen(wide, *steps), dims).to(dtype)
    return change if len(terms) == 1 else (change, torch.zeros_like(change))


def double_backward(tensors: Sequence[Tensor], options: Any, wanted: Any, *cotangents: Any) -> Any:
    dims, dtype = options[0], widest(*tensors)
    grad, *terms = widen(dtype, *tensors)
    steps = [grad.new_zeros(()) if c is None else c.to(dtype) for c in cotangents]
    slopes = _slopes(terms, dims)
    of_grad = _change(terms, slopes, steps, dims) if wanted[0] else None
    return of_grad, *_curvature(grad, terms, slopes, steps, dims)


def jvp_of_backward(tensors: Sequence[Tensor], options: Any, tangents: Sequence[Tensor]) -> Any:
    (dims, *wanted), dtype = options, widest(*tensors)
    (grad, *terms), (dgrad, *steps) = widen(dtype, *tensors), widen(dtype, *tangents)
    bends = _curvature(grad, terms, _slopes(terms, dims), steps, dims)
    changes = [
        None if first is None else (first + bend).to(term.dtype)
        for first, bend, term in zip(
            _gradients(dgrad, terms, dims, wanted), bends, tensors[1:], strict=True
        )
    ]
    return changes[0] if len(terms) == 1 else tuple(changes)


def _sum(x: Tensor, dims: Dims, dtype: torch.dtype, fast: bool) -> Any:
    return rows.sum(x, None, dims, True, DTYPES.index(dtype), fast, False)


def _weighted_sum(x: Tensor, b: Tensor, dims: Dims, dtype: torch.dtype) -> Any:
    return rows.sum(x, b, dims, True, DTYPES.index(dtype), False, False)


def _fake_sum(x: Tensor, dims: Dims, dtype: torch.dtype, fast: bool) -> Tensor:
    return x.new_empty(shape_of_result([x], dims), dtype=dtype)


def _fake_weighted_sum(x: Tensor, b: Tensor, dims: Dims, dtype: torch.dtype) -> Any:
    shape = shape_of_result([x, b], dims)
    return x.new_empty(shape, dtype=dtype), x.new_empty(shape, dtype=dtype)


forward = _library.register(
    "logsumexp(Tensor x, int[] dims, ScalarType dtype, bool fast) -> Tensor",
    Rules("Logsumexp", 1, _sum, _fake_sum, _batching.along_rows, _backward, jvp, onnx=_onnx.total),
)
weighted = _library.register(
    "weighted_logsumexp(Tensor x, Tensor b, int[] dims, ScalarType dtype) -> (Tensor, Tensor)",
    Rules(
        "Logsumexp",
        2,
        _weighted_sum,
        _fake_weighted_sum,
        _batching.elementwise,
        _backward,
        jvp,
        onnx=_onnx.weighted_total,
    ),
)
backward = _library.register(
    "logsumexp_backward(Tensor grad, Tensor x, int[] dims) -> Tensor",
    Rules(
        "LogsumexpBackward",
        2,
        lambda grad, x, dims: rows.sum_backward(grad, x, None, dims, True, False, False),
        lambda grad, x, dims: empty_result(x, x),
        _batching.along_rows,
        double_backward,
        jvp_of_backward,
    ),
)
weighted_backward = _library.register(
    "weighted_logsumexp_backward(Tensor grad, Tensor x, Tensor b, int[] dims, bool want_x,"
    " bool want_b) -> (Tensor, Tensor)",
    Rules(
        "LogsumexpBackward",
        3,
        lambda *arguments: rows.sum_backward(*arguments, False),
        lambda grad, x, b, dims, *wanted: empty_gradients((x, b), wanted),
        _batching.gradients,
        double_backward,
        jvp_of_backward,
    ),
)
