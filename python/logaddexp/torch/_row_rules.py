"""The operators of an operation on rows, with derivatives from its record in `_calculus`."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from logaddexp._calculus import Derivatives, Framework
from logaddexp.torch._overflow import retried
from logaddexp.torch._row_operator import OPERATORS, RowOperator
from logaddexp.torch._rules import is_real
from logaddexp.torch._times import times

Tensors = Sequence[Any]  # a mask or None may be among them


def _widen(is_double: bool, *tensors: Any) -> list[Any]:
    is_double = is_double or any(is_real(t) and t.dtype == torch.float64 for t in tensors)
    return [
        t.to(torch.float64 if is_double else torch.float32) if is_real(t) else t for t in tensors
    ]


def _scan(
    move: Callable[[Tensor, int], Tensor], state: Tensor, count: int, reverse: bool
) -> Tensor:
    order = -1 if reverse else 1
    return torch.stack([*accumulate(range(count)[::order], move, initial=state)][::order], -2)


TORCH = Framework(
    torch,
    times,
    torch.detach,
    lambda like, shape: like.new_ones(shape),
    lambda terms, indices, dim: terms.gather(dim, indices),
    _widen,
    lambda result, formula, *operands: retried(result, lambda: formula(*operands)),
    lambda name, **named: OPERATORS[name].by_name(**named),
    _scan,
)


def _one_for_each(tensors: Tensors, gradients: Tensors) -> list[Any]:
    """Masks come last."""
    return [*gradients, *[None] * (len(tensors) - len(gradients))]


def define(
    record: type[Derivatives],
    forward: str,
    backward: str,
    tangent: str | None = None,
    onnx: Callable[..., Any] | None = None,
    has_fast_twin: bool = False,
    kind: type[RowOperator] = RowOperator,
) -> RowOperator:
    """Given their schemas. The last two take a vector, and then the tensors of the first.

    A released schema cannot gain a mode, so its `fast` mode is an operator of its own.
    """

    def at(op: RowOperator, tensors: Tensors, options: Any, *vectors: Tensor) -> Any:
        inputs, named = op.named(tensors, options)
        terms = {name: each for name, each in inputs.items() if name in op.signature.terms}
        own = {name: each for name, each in named.items() if not name.startswith("want_")}
        return record.at(TORCH, terms, own, *vectors)

    def reals(tensors: Tensors, others: Tensors) -> list[Any]:
        return [other for tensor, other in zip(tensors, others, strict=True) if is_real(tensor)]

    def curvature(point: Derivatives, grad: Tensor, steps: Tensors) -> list[Tensor]:
        changes = zip(point.curvature(grad, *steps), point.inputs.values(), strict=False)
        return [change.sum_to_size(own.shape) for change, own in changes]

    def result_backward(
        _: RowOperator, tensors: Tensors, options: Any, wanted: Any, grad: Any, *sign: Any
    ) -> Any:
        if grad is None:
            return [None] * len(tensors)
        known = grad, *tensors, *options, *wanted
        arguments, found = tuple([known[i] for i in places]), None
        if not is_dynamo_compiling() and not torch.is_grad_enabled():
            found = gradients.kernel.call_directly(arguments, True)
        if found is None:
            rank = max(t.ndim for t in tensors if t is not None)
            if grad.ndim < rank and "axes" in result.names:  # as keepdim=False left it
                for dim in sorted(options[0], reverse=True):
                    grad = grad.unsqueeze(dim)
            found = gradients(grad, *arguments[1:])
        return _one_for_each(tensors, found if type(found) is tuple else [found])

    def result_jvp(op: RowOperator, tensors: Tensors, options: Any, steps: Tensors) -> Any:
        point, steps = at(op, tensors, options, *reals(tensors, steps))
        change = point.tangent(*steps).to(op.named(tensors, options)[1]["dtype"])
        has_sign = len(op.outputs) > 1
        return (change, torch.zeros_like(change)) if has_sign else change

    def are_wanted(op: RowOperator, tensors: Tensors, options: Any) -> list[bool]:
        named = op.named(tensors, options)[1]
        return [named.get(f"want_{output}", True) for output in op.signature.outputs]

    def gradients_backward(
        op: RowOperator, tensors: Tensors, options: Any, wanted: Any, *cotangents: Any
    ) -> Any:
        given = zip(cotangents, are_wanted(op, tensors, options), tensors[1:], strict=False)
        steps = [torch.zeros_like(t) if c is None or not is_used else c for c, is_used, t in given]
        point, (grad, *steps) = at(op, tensors, options, tensors[0], *steps)
        of_grad = point.tangent(*steps) if wanted[0] else None
        return _one_for_each(tensors, [of_grad, *curvature(point, grad, steps)])

    def gradients_jvp(op: RowOperator, tensors: Tensors, options: Any, steps: Tensors) -> Any:
        point, (grad, dgrad, *steps) = at(op, tensors, options, tensors[0], *reals(tensors, steps))
        parts = point.call(record.backward, grad=dgrad), curvature(point, grad, steps)
        wanted = are_wanted(op, tensors, options)
        changes = tuple(
            (first + bend).to(own.dtype) if is_wanted else None
            for first, bend, own, is_wanted in zip(*parts, tensors[1:], wanted, strict=False)
        )
        return changes if len(changes) > 1 else changes[0]

    def tangent_backward(op: RowOperator, tensors: Tensors, options: Any, _: Any, grad: Any) -> Any:
        point, (step, grad) = at(op, tensors, options, tensors[0], grad)
        return *point.call(record.backward, grad=grad), *curvature(point, grad, [step])

    def tangent_jvp(op: RowOperator, tensors: Tensors, options: Any, steps: Tensors) -> Any:
        point, (step, dstep, dx) = at(op, tensors, options, tensors[0], *steps)
        return (point.tangent(dstep) + point.covariance(step, dx)).to(tensors[1].dtype)

    result = kind(forward, record.forward, result_backward, result_jvp, onnx)
    if has_fast_twin:
        RowOperator(
            f"fast_{forward}",
            record.forward,
            result_backward,
            result_jvp,
            onnx,
            is_always_fast=True,
        )
    gradients = kind(backward, record.backward, gradients_backward, gradients_jvp)
    if tangent and record.tangent_kernel:
        RowOperator(tangent, record.tangent_kernel, tangent_backward, tangent_jvp)

    # Where result_backward finds each argument of the gradients' operator.
    names = ["grad", *result.names, *(f"want_{name}" for name in gradients.signature.outputs)]
    places = [names.index(name) for name in gradients.names]
    return result
