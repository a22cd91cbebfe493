"""An operation on two operands, as the rest of this package takes it."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from logaddexp._native import Operation
from logaddexp.torch._kernels import Gradients


@dataclass(frozen=True)
class Pairwise:
    operation: Operation
    forward: Callable[..., Tensor]  # the operator (x, y, *selector, fast)
    backward: Callable[..., Gradients]  # the operator (grad, x, y, *selector, want_x, want_y)
    selector: tuple[bool, ...]  # picks the operation, where two share those operators
    # The operation's own, copied because torch.compile cannot look into the extension.
    ln_base: float
    has_pole: bool
