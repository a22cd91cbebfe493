"""The operators' rules for torch.vmap: the batch becomes one more axis to broadcast over."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from logaddexp.torch._pairwise import Gradients

Dim = int | None


def _batch_first(tensors: tuple[Tensor, ...], dims: tuple[Dim, ...]) -> list[Tensor]:
    return [t[None] if d is None else t.movedim(d, 0) for t, d in zip(tensors, dims, strict=False)]


def _align(tensors: list[Tensor]) -> list[Tensor]:
    """Gives them one rank, by adding axes after the batch."""
    rank = max(t.ndim for t in tensors)
    return [t[(slice(None), *[None] * (rank - t.ndim))] for t in tensors]


def elementwise(
    operator: Callable[..., Any],
    info: Any,
    dims: tuple[Dim, ...],
    x: Tensor,
    y: Tensor,
    *options: Any,
) -> Any:
    result = operator(*_align(_batch_first((x, y), dims)), *options)
    return result, (0, 0) if isinstance(result, tuple) else 0


def gradients(
    operator: Callable[..., Gradients],
    info: Any,
    dims: tuple[Dim, ...],
    grad: Tensor,
    x: Tensor,
    y: Tensor,
    *options: Any,
) -> tuple[Gradients, tuple[Dim, Dim]]:
    # Each member of the batch has gradients of its own, even for an operand that they share.
    grad, x, y = (
        t.expand(info.batch_size, *t.shape[1:]) if is_whole else t
        for t, is_whole in zip(_batch_first((grad, x, y), dims), (True, *options[-2:]), strict=True)
    )
    grad_x, grad_y = operator(*_align([grad, x, y]), *options)
    return (
        (
            None if grad_x is None else grad_x.reshape(x.shape),
            None if grad_y is None else grad_y.reshape(y.shape),
        ),
        (None if grad_x is None else 0, None if grad_y is None else 0),
    )


def along_rows(
    operator: Callable[..., Any], info: Any, dims: tuple[Dim, ...], *arguments: Any
) -> Any:
    """For options that count axes from the end. Every tensor gets the whole batch."""
    places = [i for i, each in enumerate(arguments) if isinstance(each, Tensor)]
    tensors = _batch_first(tuple(arguments[i] for i in places), tuple(dims[i] for i in places))
    batched = dict(zip(places, _align(tensors), strict=True))
    result = operator(
        *(
            batched[i].expand(info.batch_size, *batched[i].shape[1:]) if i in batched else each
            for i, each in enumerate(arguments)
        )
    )
    if isinstance(result, tuple):
        return result, tuple(None if each is None else 0 for each in result)
    return result, 0
