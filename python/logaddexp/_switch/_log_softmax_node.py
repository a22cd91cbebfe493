"""The autograd node of the switch's log_softmax. Like PyTorch's, it saves the result.

Our operator saves its input, which a program that was written for PyTorch may overwrite. The result
differs from the input by a constant in each row, so our backward pass can read either.
"""

from typing import Any

from torch import Tensor
from torch.autograd import Function

from logaddexp.torch import _private
from logaddexp.torch._schemas import LOG_SOFTMAX


class LogSoftmax(Function):
    @staticmethod
    def forward(ctx: Any, call: tuple[Tensor, Any], x: Tensor) -> Tensor:
        result, ctx.options = call
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:
        tensors = *ctx.saved_tensors, None
        return None, LOG_SOFTMAX.backward(tensors, ctx.options, (True, False), grad)[0]


_private.shorten_backward(LogSoftmax)

# record((result, options), x). It skips Function's checks for transforms, since the switch passes
# those calls on, and the checks cost as much as a small kernel.
record: Any = super(Function, LogSoftmax).apply
