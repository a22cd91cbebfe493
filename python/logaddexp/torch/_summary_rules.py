"""The operators of an operation with a saved summary, and derivatives from its record."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from logaddexp._calculus.tokens import Summarised
from logaddexp.torch._row_operator import RowOperator
from logaddexp.torch._row_rules import TORCH

Tensors = Sequence[Any]  # an index or None may be among them


def define(
    record: type[Summarised], forward: str, backward: str, onnx: Callable[..., Any]
) -> tuple[RowOperator, RowOperator]:
    """Given their schemas.

    The first takes two tensors, and returns its results and then the summary. The second takes the
    same two, the summary or None, and a cotangent or None for each result.
    """

    def at(op: RowOperator, tensors: Tensors, options: Any, *vectors: Any) -> Any:
        inputs, named = op.named(tensors, options)
        if op is gradients:
            named["want_entropy"] = inputs.get("grad_entropy") is not None
        named = {name: each for name, each in named.items() if not name.startswith("want_grad")}
        return record.at(TORCH, {n: inputs[n] for n in result.signature.inputs}, named, *vectors)

    def like(changes: Tensors, models: Tensors) -> list[Any]:
        pairs = zip(changes, models, strict=True)
        return [None if c is None or m is None else c.to(m.dtype) for c, m in pairs]

    def result_backward(
        op: RowOperator, tensors: Tensors, options: Any, wanted: Any, *cotangents: Any
    ) -> Any:
        inputs, named = op.named(tensors[:2], options)
        inputs |= zip(record.cotangents, cotangents, strict=False)
        inputs["summary"] = tensors[2] if len(tensors) > 2 else None
        named |= zip((f"want_{n}" for n in gradients.outputs), wanted, strict=False)
        return [*gradients.by_name(**inputs, **named), None][:2]

    def result_jvp(op: RowOperator, tensors: Tensors, options: Any, steps: Tensors) -> Any:
        point, steps = at(op, tensors, options, *steps[:count])
        dtype = op.named(tensors, options)[1]["dtype"]
        return *(None if c is None else c.to(dtype) for c in point.tangents(*steps)), None

    def gradients_backward(
        op: RowOperator, tensors: Tensors, options: Any, wanted: Any, *cotangents: Any
    ) -> Any:
        grads, pairs = tensors[3:], zip(cotangents, tensors, strict=False)
        steps = [torch.zeros_like(t) if c is None else c for c, t in pairs]
        point, vectors = at(op, tensors, options, *steps, *grads)
        steps = vectors[:count]
        of_inputs = [*point.curvatures(vectors[count:], *steps), None][:2]
        of_grads = like(point.tangents(*steps), grads) if any(wanted[3:]) else [None] * len(grads)
        return *of_inputs, None, *of_grads

    def gradients_jvp(op: RowOperator, tensors: Tensors, options: Any, steps: Tensors) -> Any:
        grads = tensors[3:]
        point, vectors = at(op, tensors, options, *steps[:count], *grads, *steps[3:])
        steps, grads, dgrads = vectors[:count], vectors[count : -len(grads)], vectors[-len(grads) :]
        firsts = point.call(record.backward, **dict(zip(record.cotangents, dgrads, strict=True)))
        named = op.named(tensors, options)[1]
        parts = zip(op.outputs, firsts, point.curvatures(grads, *steps), tensors, strict=False)
        changes = tuple(
            (first + bend).to(own.dtype) if named.get(f"want_{name}", True) else None
            for name, first, bend, own in parts
        )
        return changes if count > 1 else changes[0]

    result = RowOperator(forward, record.forward, result_backward, result_jvp, onnx)
    gradients = RowOperator(backward, record.backward, gradients_backward, gradients_jvp)
    count = len(gradients.outputs)  # of the inputs that have derivatives
    return result, gradients
