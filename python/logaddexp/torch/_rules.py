"""What PyTorch has to be told about an operator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import Tensor


def is_real(operand: Tensor | None) -> bool:
    """Masks and absent operands have no derivatives."""
    return operand is not None and operand.dtype.is_floating_point


@dataclass(frozen=True)
class Rules:
    """The operator takes `arity` tensors, and then options. Derivatives may use only the former."""

    name: str  # of its autograd node
    arity: int
    kernel: Callable[..., Any]  # (*tensors, *options)
    fake: Callable[..., Any]  # the same, on tensors that hold no data
    batching: Callable[..., Any]  # (operator, info, dims, *tensors, *options)
    backward: Callable[..., Any]  # (tensors, options, wanted, *cotangents): one for each tensor
    jvp: Callable[..., Any]  # (tensors, options, tangents): shaped like the result
    direct: Callable[..., Any] | None = None  # does all of a plain call, or returns None
    onnx: Callable[..., Any] | None = None  # (*tensors, *options), in standard operators
    # Its last result has no derivative. If that was saved, `backward` gets it as a last tensor.
    has_summary: bool = False
