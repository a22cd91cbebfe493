"""Second tries for derivatives whose formulas overflow on the way to a finite result."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from logaddexp.torch._host import is_plain
from logaddexp.torch._times import times


def _is_cheap_to_check(tensor: Tensor) -> bool:
    return is_plain(tensor) and tensor.is_cpu


def _is_finite(tensor: Tensor) -> bool:
    return math.isfinite(tensor.detach().sum())


def retried(result: Tensor, second_try: Callable[[], Tensor]) -> Tensor:
    """The result, with the second try's where it is not finite."""
    if _is_cheap_to_check(result) and _is_finite(result):
        return result
    again = second_try()
    return torch.where(result.isfinite() | again.isnan(), result, again)


def times_difference(
    factor: Tensor, linear: Callable[[Tensor], Tensor], a: Tensor, b: Tensor
) -> Tensor:
    """times(factor, linear(a - b)), though that difference may overflow."""
    if _is_cheap_to_check(a) and not torch.is_grad_enabled():
        result = factor * linear(a - b)  # if it is finite, no factor of 0 needed a mask
        if _is_finite(result):
            return result
    return 2 * times(factor, linear(a / 2 - b / 2))
