"""The operators of logmatmulexp, for operands of two axes or more.

The forward and the backward pass have kernels. Other derivatives are those of logsumexp on all the
terms a[i, k] + b[k, j], which they hold in memory, in float64.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from logaddexp._calculus import terms_of_product
from logaddexp.torch import _batching, _library, _onnx, _sums
from logaddexp.torch._host import DTYPES, empty_gradients, rows
from logaddexp.torch._product import TORCH
from logaddexp.torch._rules import Rules

_ALONG_K = ([-2],)


def check_shapes(a: Tensor, b: Tensor) -> None:
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise RuntimeError(f"shapes {list(a.shape)} and {list(b.shape)} cannot be multiplied")
    if a.ndim > 2 and b.ndim > 2 and a.shape[:-2] != b.shape[:-2]:
        try:
            torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        except RuntimeError:
            raise RuntimeError(
                f"the batches of shapes {list(a.shape)} and {list(b.shape)} do not broadcast"
            ) from None


def _terms(a: Tensor, b: Tensor) -> Tensor:
    terms: Tensor = terms_of_product(TORCH, a.double(), b.double())
    return terms


def _half_steps(da: Tensor, db: Tensor) -> Tensor:
    """Of the terms. The whole ones could overflow."""
    return da.double().unsqueeze(-1) / 2 + db.double().unsqueeze(-3) / 2


def _parts(half: Tensor, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """What a and b get, from half of what the terms get."""
    of_a, of_b = half.sum(-1).sum_to_size(a.shape), half.sum(-3).sum_to_size(b.shape)
    return (2 * of_a).to(a.dtype), (2 * of_b).to(b.dtype)


def _as_sum(grad: Tensor, a: Tensor, b: Tensor) -> list[Tensor]:
    """The tensors of logsumexp's backward operator."""
    return [grad.unsqueeze(-2), _terms(a, b)]


def _jvp(operands: Sequence[Tensor], options: Any, steps: Sequence[Tensor]) -> Any:
    half = _sums.jvp([_terms(*operands)], (*_ALONG_K, torch.float64), [_half_steps(*steps)])
    return (2 * half.squeeze(-2)).to(options[0])


def _double_backward(tensors: Sequence[Tensor], options: Any, wanted: Any, *cotangents: Any) -> Any:
    _, a, b = tensors
    steps = (
        torch.zeros_like(t) if c is None or not is_used else c
        for c, t, is_used in zip(cotangents, (a, b), options, strict=True)
    )
    of_grad, of_terms = _sums.double_backward(
        _as_sum(*tensors), _ALONG_K, wanted, _half_steps(*steps)
    )
    return None if of_grad is None else 2 * of_grad.squeeze(-2), *_parts(of_terms, a, b)


def _jvp_of_backward(tensors: Sequence[Tensor], wanted: Any, tangents: Sequence[Tensor]) -> Any:
    dgrad, da, db = tangents
    halves = [dgrad.double().unsqueeze(-2) / 2, _half_steps(da, db)]
    changes = _parts(_sums.jvp_of_backward(_as_sum(*tensors), _ALONG_K, halves), *tensors[1:])
    return tuple(change if w else None for change, w in zip(changes, wanted, strict=True))


def _fake(a: Tensor, b: Tensor, dtype: torch.dtype) -> Tensor:
    batch = torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    return a.new_empty((*batch, a.shape[-2], b.shape[-1]), dtype=dtype)


forward = _library.register(
    "logmatmulexp(Tensor a, Tensor b, ScalarType dtype) -> Tensor",
    Rules(
        "Logmatmulexp",
        2,
        lambda a, b, dtype: rows.product(a, b, DTYPES.index(dtype), False),
        _fake,
        _batching.elementwise,
        lambda operands, _, wanted, grad: backward(grad, *operands, *wanted),
        _jvp,
        onnx=_onnx.product,
    ),
)
backward: Any = _library.register(
    "logmatmulexp_backward(Tensor grad, Tensor a, Tensor b, bool want_a, bool want_b)"
    " -> (Tensor, Tensor)",
    Rules(
        "LogmatmulexpBackward",
        3,
        lambda *arguments: rows.product_backward(*arguments, False),
        lambda grad, a, b, *wanted: empty_gradients((a, b), wanted),
        _batching.gradients,
        _double_backward,
        _jvp_of_backward,
    ),
)
