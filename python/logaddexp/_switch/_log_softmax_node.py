"""The autograd node of the switch's log_softmax. Like PyTorch's, it saves the result.

Our operator saves its input, which a program that was written for PyTorch may overwrite. The result
differs from the input by a constant in each row, so our backward pass can read either.
"""

from typing import Any

from torch import Tensor
from torch.autograd import Function

from logaddexp.torch import _private, _schemas  # noqa: F401  (which defines the operators)
from logaddexp.torch._row_operator import OPERATORS

_BACKWARD = OPERATORS["log_softmax_backward"]


class LogSoftmax(Function):
    @staticmethod
    def forward(ctx: Any, call: tuple[Tensor, int], x: Tensor) -> Tensor:
        result, ctx.dim = call
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        return None, _BACKWARD(grad, *ctx.saved_tensors, None, [ctx.dim], 1.0)


_private.shorten_backward(LogSoftmax)

# record((result, dim), x), with the dim counted from the end. It skips Function's checks for
# transforms, which cost as much as a small kernel: the switch passes those calls on.
record: Any = super(Function, LogSoftmax).apply
