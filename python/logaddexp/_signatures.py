"""The extension's operations on rows, as their descriptors in src/ops/ list their operands."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from logaddexp import _chain_operands
from logaddexp._native import ROW_OPERATIONS

Shape = tuple[Any, ...]  # its sizes may be symbolic

_OF_TERMS = "values", "weights", "addends", "where"


class Signature:
    def __init__(self, name: str) -> None:
        self.native, self.number = ROW_OPERATIONS[name], list(ROW_OPERATIONS).index(name)
        parameters = self.native.parameters
        self.roles = {own: role for own, role, *_ in parameters}
        self.records = {own: record for own, _, _, record in parameters if record}
        # For each gradient, its input.
        self.sources = {own: of for own, role, of, _ in parameters if role == "gradient"}
        self.outputs = [
            n for n, role in self.roles.items() if role.endswith(("output", "gradient"))
        ]
        self.inputs = [n for n in self.roles if n not in self.outputs]
        self.terms = [n for n in self.inputs if self.roles[n] in _OF_TERMS]
        self.is_chain = "transitions" in self.roles
        self.is_product = "addends" in self.roles.values() and not self.is_chain
        self.has_summary = "summary" in self.roles  # and then one axis, with lists along it

    def shape_of(
        self,
        operand: str,
        inputs: Mapping[str, Any],
        axes: Sequence[int],
        broadcast: Callable[..., Shape],
    ) -> Shape:
        """The shape that the kernel wants for an output or a vector. The axes stay."""
        if operand in self.sources:
            return tuple(inputs[self.sources[operand]].shape)
        if self.is_chain:
            return _chain_operands.output_shape(operand, inputs)
        if self.has_summary:
            is_listed = self.roles[operand].startswith("list") and operand not in self.records
            shape = list(inputs["index" if is_listed else "x"].shape)
            if not is_listed:
                shape[axes[0]] = self.records.get(operand, 1)
            return tuple(shape)
        shapes = [each.shape for each in inputs.values() if each is not None]
        if self.is_product:
            a, b = (inputs[name].shape for name in self.terms)
            return *broadcast(*(shape[:-2] for shape in shapes)), a[-2], b[-1]
        whole = broadcast(*shapes)
        is_reduced = self.roles[operand].startswith("row")
        return tuple(1 if is_reduced and i in axes else n for i, n in enumerate(whole, -len(whole)))


SIGNATURES = {name: Signature(name) for name in ROW_OPERATIONS}
