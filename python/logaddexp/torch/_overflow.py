"""Second tries for derivatives whose formulas overflow on the way to a finite result."""

import math
from collections.abc import Callable

from torch import Tensor

from logaddexp._calculus import repaired
from logaddexp.torch._host import is_plain
from logaddexp.torch._product import TORCH


def retried(result: Tensor, second_try: Callable[[], Tensor]) -> Tensor:
    """The second try is skipped if it costs little to learn that it is not needed."""
    if is_plain(result) and result.is_cpu and math.isfinite(result.detach().sum()):
        return result
    better: Tensor = repaired(TORCH, result, second_try())
    return better
