"""An operator on chains. Each of its operands has axes of its own, after those of the batch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from logaddexp._calculus.composed_chains import compose
from logaddexp._chain_operands import MODELS, OWN_RANK, check_shapes
from logaddexp.torch._row_operator import RowOperator
from logaddexp.torch._row_rules import TORCH


def has_kernel(tensor: Tensor) -> bool:
    return not tensor.is_cuda


def can_wait_for(tensor: Tensor) -> bool:
    return not (tensor.is_cuda and torch.cuda.is_current_stream_capturing())


def _as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


class _Kernel:
    """The extension's, or else a composition. What that cannot settle is copied to the CPU."""

    def __init__(self, native: Any, composed: Callable[..., Any]) -> None:
        self._native, self._composed = native, composed

    def call(self, *arguments: Any) -> Any:
        if has_kernel(arguments[0]):
            return self._native.call(*arguments)
        can_retry = can_wait_for(arguments[0])
        with torch.no_grad():
            results = self._composed(arguments, can_retry)
            wanted = [each for each in _as_tuple(results) if each is not None]
            if can_retry and any(each.isnan().any() for each in wanted):
                found = self._native.call(
                    *(x.cpu() if isinstance(x, Tensor) else x for x in arguments)
                )
                for out, own in zip(_as_tuple(results), _as_tuple(found), strict=True):
                    if out is not None:
                        out.copy_(own)
        return results

    def call_directly(self, arguments: tuple[Any, ...], keeps_axes: bool) -> Any:
        is_native = has_kernel(arguments[0])
        return self._native.call_directly(arguments, keeps_axes) if is_native else None


class ChainOperator(RowOperator):
    def _make_kernel(self, is_always_fast: bool) -> Any:
        return _Kernel(super()._make_kernel(is_always_fast), self._composed)

    def _composed(self, arguments: tuple[Any, ...], can_retry: bool) -> Any:
        inputs = self.named(arguments[: self.arity], arguments[self.arity :])[0]
        check_shapes(inputs, RuntimeError)
        results = self._fake(*arguments)
        named = zip(self.outputs, _as_tuple(results), strict=True)
        wanted = {name: each for name, each in named if each is not None}
        found = compose(TORCH, inputs, [*wanted], can_retry)
        for out, own in zip(wanted.values(), found, strict=True):
            out.copy_(own)
        return results

    def _batching_rule(self) -> Callable[..., Any]:
        return self._batched

    def _batched(self, operator: Any, info: Any, dims: tuple[Any, ...], *arguments: Any) -> Any:
        """Each member of the batch has gradients of its own, even for a score that they share."""
        tensors = {
            name: each.expand(info.batch_size, *each.shape) if at is None else each.movedim(at, 0)
            for name, each, at in zip(self.names, arguments[: self.arity], dims, strict=False)
            if each is not None
        }
        rank = tensors["emissions"].ndim - OWN_RANK["emissions"]
        aligned = {
            name: each[(slice(None), *[None] * (rank + OWN_RANK[name] - each.ndim))]
            for name, each in tensors.items()
        }
        found = operator(*map(aligned.get, self.names[: self.arity]), *arguments[self.arity :])
        if not isinstance(found, tuple):
            return found, 0
        results = tuple(
            each.reshape(tensors[MODELS[name]].shape)
            if each is not None and name in MODELS
            else each
            for name, each in zip(self.outputs, found, strict=True)
        )
        return results, tuple(None if each is None else 0 for each in results)


def without_derivatives(schema: str) -> ChainOperator:
    name = schema.partition("(")[0]

    def refuse(*_: Any) -> Any:
        raise RuntimeError(f"{name} is not differentiable; differentiate chain_logsumexp instead")

    return ChainOperator(schema, name, refuse, refuse)
