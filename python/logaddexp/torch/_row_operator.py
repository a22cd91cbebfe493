"""An operator on rows. All but its derivatives follow from its schema and its signature."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from logaddexp import _native
from logaddexp._signatures import SIGNATURES
from logaddexp.torch import _batching, _library, _node
from logaddexp.torch._host import empty_result, host
from logaddexp.torch._rules import Rules

OPERATORS: dict[str, "RowOperator"] = {}  # by the name in the schema
_FIXED_TYPES = {"summary": torch.float64, "path": torch.int64}


class RowOperator:
    """`backward` and `jvp` are as in `Rules`, but take this operator first."""

    def __init__(
        self,
        schema: str,
        operation: str,
        backward: Callable[..., Any],
        jvp: Callable[..., Any],
        onnx: Callable[..., Any] | None = None,
        is_always_fast: bool = False,
    ) -> None:
        name, arguments, results = re.split(r"\(|\) -> ", schema, maxsplit=2)
        self.signature = SIGNATURES[operation]
        self.arity, self._has_one_axis = arguments.count("Tensor"), "int dim" in arguments
        self.names = self._as_the_kernel_has_them([a.split()[1] for a in arguments.split(", ")])
        self.outputs = self.signature.outputs[: results.count("Tensor")]
        self.kernel = self._make_kernel(is_always_fast)
        self.backward = partial(backward, self)

        node = name.title().replace("_", "")
        has_summary = "summary" in self.outputs
        self._record = _node.recorder(node, self.backward, has_summary)
        self.operator = _library.register(
            schema,
            Rules(
                node,
                self.arity,
                self.kernel.call,
                self._fake,
                self._batching_rule(),
                self.backward,
                partial(jvp, self),
                onnx=onnx,
                has_summary=has_summary,
            ),
        )
        OPERATORS[name] = self

    def _make_kernel(self, is_always_fast: bool) -> Any:
        native, count = self.signature.native, len(self.outputs)
        return _native.RowKernel(host, native, self.names, count, is_always_fast)

    def _batching_rule(self) -> Callable[..., Any]:
        if not {"weights", "b"} & set(self.names):  # two operands that broadcast together
            return _batching.along_rows
        return _batching.gradients if self.signature.sources else _batching.elementwise

    def _as_the_kernel_has_them(self, given: list[str]) -> list[str]:
        """Saved programs hold the schemas. A tensor named otherwise is the first input left."""
        left = (name for name in self.signature.inputs if name not in given)
        names = {n: n if n in self.signature.inputs else next(left) for n in given[: self.arity]}
        gradients = {source: gradient for gradient, source in self.signature.sources.items()}
        names |= {f"want_{n}": f"want_{gradients.get(own)}" for n, own in names.items()}
        return [{**names, "dims": "axes", "dim": "axes"}.get(name, name) for name in given]

    def __call__(self, *arguments: Any, keepdim: bool = True) -> Any:
        """Directly if that is possible, and otherwise through the dispatcher."""
        result = None if is_dynamo_compiling() else self.kernel.call_directly(arguments, keepdim)
        if result is None:
            result = _library.call(self.operator, *arguments)
            return result if keepdim else squeezed(result, arguments[self.arity])
        tensors = arguments[: self.arity]
        for tensor in tensors if torch.is_grad_enabled() else ():
            if (
                tensor is not None
                and tensor.requires_grad
                and not torch.is_inference_mode_enabled()
            ):
                return self._record((result, arguments[self.arity :]), *tensors)
        return result

    def by_name(self, **named: Any) -> Sequence[Any]:
        """Every output is wanted unless a `want_` says otherwise. A tensor may be left out."""
        if self._has_one_axis:
            (named["axes"],) = named["axes"]
        result = self(*(named.get(name, name.startswith("want_") or None) for name in self.names))
        return result if isinstance(result, tuple) else (result,)

    def named(self, tensors: Sequence[Any], options: Sequence[Any]) -> tuple[Any, Any]:
        """Both as dictionaries."""
        own = dict(zip(self.names[self.arity :], options, strict=True))
        if self._has_one_axis:
            own["axes"] = (own["axes"],)
        return dict(zip(self.names, tensors, strict=False)), own

    def _fake(self, *arguments: Any) -> Any:
        inputs, options = self.named(arguments[: self.arity], arguments[self.arity :])
        values = inputs[self.signature.inputs[0]]

        def empty(output: str) -> Tensor | None:
            if not options.get(f"want_{output}", True):
                return None
            if source := self.signature.sources.get(output):
                return empty_result(inputs[source], inputs[source])
            axes = options.get("axes", ())
            shape = self.signature.shape_of(output, inputs, axes, torch.broadcast_shapes)
            dtype = _FIXED_TYPES.get(output, options.get("dtype"))
            result: Tensor = values.new_empty(shape, dtype=dtype)
            return result

        results = tuple(map(empty, self.outputs))
        return results if len(results) > 1 else results[0]


def squeezed(result: Any, dims: Sequence[int]) -> Any:
    if isinstance(result, tuple):
        return tuple(squeezed(each, dims) for each in result)
    for dim in sorted(dims):  # PyTorch 2.10's DTensor takes only one at a time
        result = result.squeeze(dim)
    return result
