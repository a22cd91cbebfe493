"""Defines the two operators of a pairwise operation, which are what graphs hold."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from logaddexp import _native
from logaddexp.torch import _batching, _derivatives, _library, _node, _onnx
from logaddexp.torch._host import empty_gradients, empty_result, host
from logaddexp.torch._pairwise import Pairwise
from logaddexp.torch._rules import Rules

Options = tuple[bool, ...]


def _check_alike(first: Tensor, *others: Tensor) -> None:
    """One meta tensor sends a call to the fake kernels, even if the others hold values."""
    for other in others:
        if other.device != first.device or other.dtype != first.dtype:
            raise RuntimeError(
                f"operands differ: {first.dtype} on {first.device}, {other.dtype} on {other.device}"
            )


def _fake_forward(x: Tensor, y: Tensor, *options: bool) -> Tensor:
    _check_alike(x, y)
    return empty_result(x, y)


def _fake_backward(grad: Tensor, x: Tensor, y: Tensor, *options: bool) -> Any:
    _check_alike(grad, x, y)
    return empty_gradients((x, y), options[-2:])


def define(*names: str, flag: str | None = None) -> tuple[Pairwise, ...]:
    """Defines torch.ops.logaddexp.<name> and <name>_backward.

    A second operation can share the first one's operators. `flag` then names the argument that
    selects it.
    """
    ops: dict[Options, Pairwise] = {}  # by selector

    def result(x: Tensor, y: Tensor, *options: bool) -> Any:
        return ops[options[:-1]].native.forward(x, y, options[-1])

    def result_directly(x: Tensor, y: Tensor, *options: bool) -> Any:
        mode = "fast" if options[-1] else "accurate"
        return ops[options[:-1]].native.call_directly(x, y, None, mode)

    def result_for_onnx(x: Tensor, y: Tensor, *options: bool) -> Tensor:
        op = ops[options[:-1]]
        return _onnx.pair(x, y, op.ln_base, op.has_pole)

    def result_backward(xy: Sequence[Tensor], options: Options, wanted: Any, grad: Tensor) -> Any:
        return _derivatives.backward(ops[options[:-1]], grad, xy[0], xy[1], *wanted)

    def result_jvp(xy: Sequence[Tensor], options: Options, tangents: Sequence[Tensor]) -> Any:
        return _derivatives.jvp(ops[options[:-1]], xy, tangents)

    def gradients(grad: Tensor, x: Tensor, y: Tensor, *options: bool) -> Any:
        return ops[options[:-2]].native.backward(grad, x, y, *options[-2:])

    def gradients_directly(grad: Tensor, x: Tensor, y: Tensor, *options: bool) -> Any:
        return ops[options[:-2]].native.backward_directly(grad, x, y, *options[-2:])

    def gradients_backward(
        tensors: Sequence[Tensor], options: Options, wanted: Any, dx: Tensor, dy: Tensor
    ) -> Any:
        dx_dy = dx if options[-2] else None, dy if options[-1] else None
        return _derivatives.double_backward(ops[options[:-2]], tensors, wanted, *dx_dy)

    def gradients_jvp(tensors: Sequence[Tensor], options: Options, tangents: Any) -> Any:
        return _derivatives.jvp_of_backward(ops[options[:-2]], tensors, tangents, *options[-2:])

    operands = "Tensor x, Tensor y" + (f", bool {flag}" if flag else "")
    node = names[0].capitalize()
    forward = _library.register(
        f"{names[0]}({operands}, bool fast) -> Tensor",
        Rules(
            node,
            2,
            result,
            _fake_forward,
            _batching.elementwise,
            result_backward,
            result_jvp,
            result_directly,
            result_for_onnx,
        ),
    )
    backward = _library.register(
        f"{names[0]}_backward(Tensor grad, {operands}, bool want_x, bool want_y)"
        " -> (Tensor, Tensor)",
        Rules(
            f"{node}Backward",
            3,
            gradients,
            _fake_backward,
            _batching.gradients,
            gradients_backward,
            gradients_jvp,
            gradients_directly,
        ),
    )

    selectors: list[Options] = [(False,), (True,)] if flag else [()]
    for name, selector in zip(names, selectors, strict=True):
        operation = _native.OPERATIONS[name]
        record = _node.recorder(name.capitalize(), result_backward)
        native = _native.Pairwise(host, operation, record, (*selector, False))
        ops[selector] = Pairwise(
            native, forward, backward, selector, operation.ln_base, operation.has_pole
        )
    return tuple(ops.values())
