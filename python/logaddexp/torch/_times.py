"""A multiplication in which 0 times anything is 0.

It is a private operator, whose derivatives are such multiplications too. Masks around
an ordinary one would not do: its derivatives would multiply an infinite factor by 0.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from logaddexp.torch import _batching, _library
from logaddexp.torch._rules import Rules


def _masked(a: Tensor, b: Tensor) -> Tensor:
    # Contiguous, lest the fake strides differ from the real ones where a factor is expanded.
    return torch.where((a == 0) | (b == 0), 0, a * b).contiguous()


def _kernel(a: Tensor, b: Tensor) -> Tensor:
    if a.is_cpu:  # where it costs little to learn that no mask is needed
        result = a * b
        if not math.isnan(result.sum()):
            return result.contiguous()
    return _masked(a, b)


def _backward(factors: Sequence[Tensor], _: Any, wanted: Sequence[bool], grad: Tensor) -> Any:
    a, b = factors
    # Autograd sums these over the axes that were broadcast.
    return times(grad, b) if wanted[0] else None, times(a, grad) if wanted[1] else None


def _jvp(factors: Sequence[Tensor], _: Any, tangents: Sequence[Tensor]) -> Any:
    (a, b), (da, db) = factors, tangents
    return times(da, b) + times(a, db)


times: Callable[[Tensor, Tensor], Tensor] = _library.register(
    "_product(Tensor a, Tensor b) -> Tensor",
    Rules("Product", 2, _kernel, _masked, _batching.elementwise, _backward, _jvp),
)
