"""An operation on two operands, as the rest of this package takes it."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from logaddexp import _native

Gradients = tuple[Tensor | None, Tensor | None]


@dataclass(frozen=True)
class Pairwise:
    native: _native.Pairwise
    forward: Any  # the operator (x, y, *selector, fast)
    backward: Any  # the operator (grad, x, y, *selector, want_x, want_y)
    selector: tuple[bool, ...]  # picks the operation, where two share those operators
    # The operation's own, copied because torch.compile cannot look into the extension.
    ln_base: float
    has_pole: bool
