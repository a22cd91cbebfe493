"""Importing this module tells DTensor how to shard the operators and their gradients.

It is apart from logaddexp.torch because DTensor takes up to two seconds to import.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch.distributed.tensor import DTensor, Partial, Placement, Replicate, Shard
from torch.distributed.tensor.experimental import register_sharding

from logaddexp._chain_operands import MODELS, batch_of
from logaddexp.torch._row_operator import OPERATORS, RowOperator

__all__: list[str] = []

# The ways to place the outputs, and the arguments. None stands for what is not a tensor.
Choices = list[tuple[Sequence[Placement | None], Sequence[Placement | None]]]


def _splits(*operands: Any) -> Iterator[tuple[Placement, list[Placement]]]:
    """The broadcast result and its operands: all whole, and then cut along each axis in turn."""
    yield Replicate(), [Replicate() for _ in operands]
    shape = torch.broadcast_shapes(*(operand.shape for operand in operands))
    for axis, extent in enumerate(shape):
        own_axes = [axis - len(shape) + operand.ndim for operand in operands]
        yield (
            Shard(axis),
            [
                Shard(own) if own >= 0 and operand.shape[own] == extent else Replicate()
                for operand, own in zip(operands, own_axes, strict=True)
            ],
        )


def _elementwise(*arguments: Any, outputs: int = 1) -> Choices:
    tensors = [a for a in arguments if hasattr(a, "ndim")]  # they come first
    options = [None] * (len(arguments) - len(tensors))
    return [([whole] * outputs, [*inputs, *options]) for whole, inputs in _splits(*tensors)]


def _placed_gradients(result: Placement, inputs: Sequence[Placement], wanted: Any) -> list[Any]:
    """An operand that every rank has in full gets a part of its sum from each."""
    return [
        None if not is_wanted else Partial() if result.is_shard() and own.is_replicate() else own
        for own, is_wanted in zip(inputs, wanted, strict=True)
    ]


def _gradients(grad: Any, x: Any, y: Any, *options: Any) -> Choices:
    return [
        (_placed_gradients(whole, inputs[1:], options[-2:]), [*inputs, *[None] * len(options)])
        for whole, inputs in _splits(grad, x, y)
    ]


def _in_whole_rows(op: RowOperator) -> Callable[..., Choices]:
    """Its first option is the axis or the axes of its rows."""
    rule: Callable[..., Choices] = partial(_elementwise, outputs=len(op.outputs))
    if len(op.signature.sources) > 1:
        rule = _gradients

    def restricted(*arguments: Any) -> Choices:
        tensors = [a for a in arguments if hasattr(a, "ndim")]
        dims, rank = arguments[op.arity], max(t.ndim for t in tensors)
        cuts = [Shard(rank + dim) for dim in ([dims] if isinstance(dims, int) else dims)]
        pairs = zip(rule(*arguments), _splits(*tensors), strict=True)
        return [choice for choice, (whole, _) in pairs if whole not in cuts]

    return restricted


def _with_lists(op: RowOperator, *arguments: Any) -> Choices:
    """Its tensors have one shape but for the axis, so all are cut alike, along any other."""
    rank, options = arguments[0].ndim, op.named([], arguments[op.arity :])[1]
    cuts = [Shard(axis) for axis in range(rank) if axis - rank not in options["axes"]]
    return [
        (
            [cut if options.get(f"want_{name}", True) else None for name in op.outputs],
            [cut if hasattr(each, "ndim") else None for each in arguments],
        )
        for cut in (Replicate(), *cuts)
    ]


def _product_splits(a: Any, b: Any) -> Iterator[tuple[Placement, list[Placement]]]:
    """As for `_splits`: along each axis of the batch, the rows of a, and the columns of b."""
    yield from _splits(*(torch.empty(t.shape[:-2], device="meta") for t in (a, b)))
    rank = max(a.ndim, b.ndim)
    yield Shard(rank - 2), [Shard(a.ndim - 2), Replicate()]
    yield Shard(rank - 1), [Replicate(), Shard(b.ndim - 1)]


def _product(a: Any, b: Any, dtype: Any) -> Choices:
    return [([whole], [*inputs, None]) for whole, inputs in _product_splits(a, b)]


def _product_gradients(grad: Any, a: Any, b: Any, *wanted: bool) -> Choices:
    return [
        (_placed_gradients(whole, inputs, wanted), [whole, *inputs, None, None])
        for whole, inputs in _product_splits(a, b)
    ]


def _chains(op: RowOperator, *arguments: Any) -> Choices:
    """Whole, or cut along an axis of the batch."""
    inputs, options = op.named(arguments[: op.arity], arguments[op.arity :])
    tensors = {name: each for name, each in inputs.items() if each is not None}
    batches = (torch.empty(batch_of(n, t.shape), device="meta") for n, t in tensors.items())
    choices: Choices = []
    for whole, cuts in _splits(*batches):
        placed = dict(zip(tensors, cuts, strict=True))
        models = [placed[MODELS[n]] if n in MODELS else whole for n in op.outputs]
        wanted = [options.get(f"want_{n}", True) for n in op.outputs]
        choices.append((_placed_gradients(whole, models, wanted), [*map(placed.get, op.names)]))
    return choices


def _register(rule: Callable[..., Choices], *names: str) -> None:
    for name in names:
        operator = getattr(torch.ops.logaddexp, name).default
        register_sharding(operator)(rule)
        # DTensor would remember where results go whatever the options, unless one was an int.
        DTensor._op_dispatcher.sharding_propagator.op_to_schema_info[operator].static_argnum = 1


_register(_elementwise, "logaddexp", "logsubexp", "_product")
_register(_gradients, "logaddexp_backward", "logsubexp_backward")
for _name, _op in OPERATORS.items():
    if _op.signature.has_summary or _op.signature.is_chain:
        _register(partial(_chains if _op.signature.is_chain else _with_lists, _op), _name)
        continue
    _of_product = _product_gradients if _op.signature.sources else _product
    _register(_of_product if _op.signature.is_product else _in_whole_rows(_op), _name)
