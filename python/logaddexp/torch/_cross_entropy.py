"""torch.nn.functional.cross_entropy, over the functions on tokens."""

import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling
from torch.overrides import handle_torch_function, has_torch_function_variadic

from logaddexp import _indices
from logaddexp.torch import _call, _node
from logaddexp.torch._host import DTYPES, is_plain
from logaddexp.torch._schemas import SELECTIVE, SELECTIVE_BACKWARD
from logaddexp.torch._softmax import log_softmax
from logaddexp.torch._times import times
from logaddexp.torch._tokens import selective_log_softmax


def _reduction_of(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    if size_average is not None or reduce is not None:
        is_reduced, is_mean = (each is None or each for each in (reduce, size_average))
        reduction = "none" if not is_reduced else "mean" if is_mean else "sum"
        message = f"size_average and reduce are deprecated; use reduction='{reduction}'"
        warnings.warn(message, stacklevel=3)
    if reduction == "elementwise_mean":
        warnings.warn("reduction='elementwise_mean' is deprecated; use 'mean'", stacklevel=3)
        return "mean"
    if reduction not in ("none", "mean", "sum"):
        raise ValueError(f"unknown reduction {reduction!r}; the choices are none, mean and sum")
    return reduction


def _check(input: Any, target: Any, weight: Any, label_smoothing: float) -> int:
    """Returns the dimension of the classes."""
    for name, operand in (("input", input), ("target", target), ("weight", weight)):
        if not isinstance(operand, Tensor) and (name != "weight" or operand is not None):
            raise TypeError(f"{name} must be a tensor, not {type(operand).__name__}")
    if input.dtype not in DTYPES:
        raise TypeError(f"input must be float16, bfloat16, float32 or float64, not {input.dtype}")
    if input.ndim == 0:
        raise IndexError("input has no dimension for the classes")
    dim = min(input.ndim - 1, 1)
    if weight is not None and weight.shape != (input.shape[dim],):
        raise RuntimeError(f"weight has shape {list(weight.shape)}, but needs [{input.shape[dim]}]")
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0 and 1, not {label_smoothing}")
    rows = list(input.shape)
    del rows[dim]
    needed = list(input.shape) if target.is_floating_point() else rows
    if list(target.shape) != needed and not (not needed and target.shape == (1,)):
        raise RuntimeError(
            f"target has shape {list(target.shape)} and type {target.dtype}, but needs integers of "
            f"shape {rows}, or probabilities of shape {list(input.shape)}"
        )
    return int(dim)


def _over_classes(input: Tensor, dim: int, shares: Tensor | None, weight: Tensor | None) -> Tensor:
    """-sum(shares weight log p), in which a factor of 0 also drops a masked class."""
    logs = log_softmax(input, dim, torch.promote_types(input.dtype, torch.float32))
    if weight is not None:
        weight = weight.to(logs.dtype).reshape(-1, *[1] * (input.ndim - 1 - dim))
        shares = weight if shares is None else shares * weight
    return 0 - (logs if shares is None else times(shares.to(logs.dtype), logs)).sum(dim).double()


def _weights_of(target: Tensor, weight: Tensor, ignore_index: int) -> Tensor:
    """Each token's, in float64."""
    own = weight.double().index_select(0, target.clamp(0, max(weight.shape[0] - 1, 0)).flatten())
    return own.view_as(target).masked_fill(target == ignore_index, 0)


def _weighted(values: Tensor, weights: Tensor) -> Tensor:
    """As `times`, for constant weights."""
    return (values * weights).masked_fill(weights == 0, 0)


def _gradient(saved: Any, options: Any, _: Any, grad: Tensor, *__: Any) -> Any:
    """It rounds as the general path's nodes do."""
    x, target, weights, summary = saved
    dim, ignore_index, count, wide = options
    grad = grad.neg() if count == 1 and weights is None else grad.double() / -count
    grad = grad if weights is None else _weighted(grad, weights)
    index, grad = target.unsqueeze(dim), grad.type(wide).expand_as(target).unsqueeze(dim)
    return SELECTIVE_BACKWARD(x, index, summary, grad, None, dim, 1.0, ignore_index), None, None


_record = _node.recorder("CrossEntropy", _gradient, has_summary=True)


def _directly(
    x: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    dtype: torch.dtype,
) -> Tensor | None:
    """The usual call on the CPU as one node. None, unless it may skip the dispatcher."""
    if weight is not None and (weight.requires_grad or not weight.is_cpu or not is_plain(weight)):
        return None
    is_final = reduction == "none" and weight is None
    dim, wide = 1 - x.ndim, dtype if is_final or dtype == torch.float64 else torch.float32
    arguments = x, target, dim, 1.0, ignore_index, False, wide, False
    if (results := SELECTIVE.kernel.call_directly(arguments, True)) is None:
        return None
    logs: Tensor = results[0]
    weights, count = None, 1.0
    if weight is not None:
        weights = _weights_of(target, weight, ignore_index)
        logs = _weighted(logs, weights)
    if reduction == "mean" and weights is None:
        count = float(np.count_nonzero(target.numpy() != ignore_index))
    elif reduction == "mean" and weights is not None:
        count = weights.sum().item()
    if reduction == "none":
        loss = logs.neg_().add_(0).type(dtype)  # the sum turns -0 into 0
    else:
        total = logs.sum(dtype=torch.float64)
        loss = total.fill_((0 - total.item()) / count) if count else total.neg_().div_(count)
        loss = loss.type(dtype)
    if x.requires_grad and torch.is_grad_enabled() and not torch.is_inference_mode_enabled():
        call = (loss, results[-1]), (dim, ignore_index, count, wide)
        recorded: Tensor = _record(call, x, target, weights)[0]
        return recorded
    return loss


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = _indices.IGNORE_INDEX,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """In place of torch.nn.functional.cross_entropy. A likely class keeps its loss and gradient.

    Args:
        input: Logits, of shape [classes], [batch, classes] or [batch, classes, ...].
        target: Class indices, in that shape without the classes; or probabilities, in that shape.
        weight: A factor for each class.
        size_average, reduce: Deprecated, as in PyTorch.
        ignore_index: A class index that adds no loss and has no gradient, whatever its row holds.
        reduction: "none", "mean" or "sum".
        label_smoothing: The share of the target that is spread evenly over the classes. With it or
            with probabilities, the call holds the log-probabilities of all classes.

    >>> cross_entropy(torch.tensor([[30.0, 0]]), torch.tensor([0]))
    tensor(9.3576e-14)
    """
    if has_torch_function_variadic(input, target, weight) and (
        others := _call.takers(input, target, weight)
    ):
        options = weight, size_average, ignore_index, reduce, reduction, label_smoothing
        result: Tensor = handle_torch_function(cross_entropy, others, input, target, *options)
        return result
    reduction = _reduction_of(size_average, reduce, reduction)
    dim = _check(input, target, weight, label_smoothing)
    dtype, is_cpu = input.dtype, input.is_cpu
    if (is_cpu or input.is_cuda) and torch.is_autocast_enabled("cpu" if is_cpu else "cuda"):
        dtype = torch.promote_types(dtype, torch.float32)
    is_usual = not label_smoothing and target.dtype == torch.int64 and dim == 1
    if is_usual and is_cpu and target.is_cpu and not is_dynamo_compiling():
        ignore_index = _indices.ignore_index_of(ignore_index)
        if (loss := _directly(input, target, weight, ignore_index, reduction, dtype)) is not None:
            return loss
    classes, wide = max(input.shape[dim], 1), torch.promote_types(dtype, torch.float32)

    count: Any
    if target.is_floating_point():
        if ignore_index >= 0:
            raise RuntimeError("ignore_index needs class indices, but target holds probabilities")
        dtype = torch.promote_types(dtype, target.dtype)
        shares = target.to(torch.promote_types(wide, dtype))
        if label_smoothing:
            shares = shares * (1 - label_smoothing) + label_smoothing / classes
        losses = _over_classes(input, dim, shares, weight)
        count = losses.numel()
    else:
        target = target.reshape(()) if input.ndim == 1 else target
        is_final = reduction == "none" and weight is None and not label_smoothing
        losses = 0 - selective_log_softmax(
            input, target, dim, ignore_index=ignore_index, dtype=dtype if is_final else wide
        )
        if is_final:
            return losses
        target = target.long()
        count = is_kept = target != ignore_index
        losses = losses.double()
        if weight is not None:
            count = _weights_of(target, weight, ignore_index)
            losses = times(count, losses)
        if label_smoothing:
            spread = torch.where(is_kept, _over_classes(input, dim, None, weight), 0)
            spread = spread * (label_smoothing / classes)
            losses = spread if label_smoothing == 1 else spread + (1 - label_smoothing) * losses
        count = count.sum()
    if reduction != "none":
        losses = losses.sum() / count if reduction == "mean" else losses.sum()
    return losses.to(dtype)
