"""A product in which 0 times anything is 0.

It is a private operator, whose derivatives are such products too. Masks around an ordinary product
would not do: its derivatives would multiply an infinite factor by a zero tangent.
"""

from typing import Any

import torch
from torch import Tensor

from logaddexp.torch import _batching, _library
from logaddexp.torch._eager import is_plain


def product(a: Tensor, b: Tensor) -> Tensor:
    if not torch.is_grad_enabled() and is_plain(a, b):
        return _kernel(a, b)
    result: Tensor = _operator(a, b)
    return result


def _kernel(a: Tensor, b: Tensor) -> Tensor:
    # Contiguous, lest the fake strides differ from the real ones where a factor is expanded.
    return torch.where((a == 0) | (b == 0), 0, a * b).contiguous()


class Product(_library.Recorder):
    @staticmethod
    def forward(ctx: Any, call: tuple[Tensor], a: Tensor, b: Tensor) -> Tensor:
        ctx.save_for_backward(a, b)
        ctx.save_for_forward(a, b)
        return call[0]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        a, b = ctx.saved_tensors
        _, want_a, want_b = ctx.needs_input_grad
        # Autograd sums these over the axes that were broadcast.
        return None, product(grad, b) if want_a else None, product(a, grad) if want_b else None

    @staticmethod
    def jvp(ctx: Any, _: None, da: Tensor, db: Tensor) -> Tensor:
        with _library.primals(ctx) as (a, b):
            return product(da, b) + product(a, db)


_operator = _library.register(
    "_product(Tensor a, Tensor b) -> Tensor",
    kernel=_kernel,
    fake=_kernel,
    batching=_batching.elementwise,
    record=lambda result, a, b: Product.apply((result,), a, b),
)
