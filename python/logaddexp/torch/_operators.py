"""Defines the two operators of a pairwise operation, which are what graphs hold."""

from typing import Any

from torch import Tensor

from logaddexp._native import OPERATIONS
from logaddexp.torch import _autograd, _batching, _kernels, _library
from logaddexp.torch._kernels import Gradients
from logaddexp.torch._pairwise import Pairwise


def define(*names: str, flag: str | None = None) -> tuple[Pairwise, ...]:
    """Defines torch.ops.logaddexp.<name> and <name>_backward.

    A second operation can share the first one's operators. `flag` then names the argument that
    selects it.
    """
    ops: dict[tuple[bool, ...], Pairwise] = {}  # by selector

    def run_forward(x: Tensor, y: Tensor, *options: bool) -> Tensor:
        return _kernels.forward(ops[options[:-1]].operation, x, y, options[-1])

    def run_backward(grad: Tensor, x: Tensor, y: Tensor, *options: bool) -> Gradients:
        return _kernels.backward(ops[options[:-2]].operation, grad, x, y, *options[-2:])

    def record_forward(result: Tensor, x: Tensor, y: Tensor, *options: bool) -> Any:
        return _autograd.record_result((result, ops[options[:-1]]), x, y)

    def record_backward(
        result: Gradients, grad: Tensor, x: Tensor, y: Tensor, *options: bool
    ) -> Any:
        return _autograd.record_gradients((result, ops[options[:-2]], *options[-2:]), grad, x, y)

    operands = "Tensor x, Tensor y" + (f", bool {flag}" if flag else "")
    forward = _library.register(
        f"{names[0]}({operands}, bool fast) -> Tensor",
        kernel=run_forward,
        fake=_kernels.fake_forward,
        batching=_batching.elementwise,
        record=record_forward,
    )
    backward = _library.register(
        f"{names[0]}_backward(Tensor grad, {operands}, bool want_x, bool want_y)"
        " -> (Tensor, Tensor)",
        kernel=run_backward,
        fake=_kernels.fake_backward,
        batching=_batching.gradients,
        record=record_backward,
    )
    selectors: list[tuple[bool, ...]] = [(False,), (True,)] if flag else [()]
    for name, selector in zip(names, selectors, strict=True):
        operation = OPERATIONS[name]
        ops[selector] = Pairwise(
            operation, forward, backward, selector, operation.ln_base, operation.has_pole
        )
    return tuple(ops.values())
