"""The shapes of a chain's operands, and the checks that every front end shares."""

from collections.abc import Mapping, Sequence
from typing import Any

from logaddexp._arguments import broadcasts_to
from logaddexp._containers import Array, read

SCORES = "emissions", "transitions", "start", "end"
INPUTS = *SCORES, "lengths"

# How many axes each operand has after those of the batch.
OWN_RANK = {"emissions": 2, "transitions": 3, "start": 1, "end": 1, "lengths": 0, "grad": 0}

# For each output that has the shape of an input, that input.
MODELS = {"marginals": "emissions", "counts": "transitions"} | {f"grad_{n}": n for n in SCORES}

_AXES = {"transitions": "[..., steps - 1, states, states]", "lengths": "the batch"}
_FOR_A_MASK = "; for a mask of padding at the end, pass its sum over the steps"


def batch_of(name: str, shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(shape[: max(len(shape) - OWN_RANK[name], 0)])


def output_shape(name: str, inputs: Mapping[str, Any]) -> tuple[int, ...]:
    if name in MODELS:
        return tuple(inputs[MODELS[name]].shape)
    return tuple(inputs["emissions"].shape[: -1 if name == "path" else -2])


def check_shapes(inputs: Mapping[str, Any], error: type[Exception] = ValueError) -> None:
    """An absent operand is None."""
    shape = tuple(inputs["emissions"].shape)
    if len(shape) < 2 or shape[-2] == 0 or shape[-1] == 0:
        raise error(
            f"emissions has shape {shape}, but needs [..., steps, states], with at least one step "
            "and one state"
        )
    batch, steps, states = shape[:-2], shape[-2], shape[-1]
    owns = (steps - 1, states, states), (states,), (states,), ()
    for name, own in zip(INPUTS[1:], owns, strict=True):
        operand = inputs.get(name)
        if operand is None or broadcasts_to(operand.shape, batch + own):
            continue
        hint = ""
        if name == "transitions" and batch and tuple(operand.shape[:-2]) == batch:
            hint = "; for one matrix a sequence, pass [..., 1, states, states]"
        elif name == "lengths" and tuple(operand.shape) == shape[:-1]:
            hint = _FOR_A_MASK
        raise error(
            f"{name} has shape {tuple(operand.shape)}, which does not broadcast to "
            f"{_AXES.get(name, '[..., states]')} = {batch + own}{hint}"
        )


def check_integers(is_integer: bool, dtype: object) -> None:
    if not is_integer:
        hint = _FOR_A_MASK if "bool" in str(dtype) else ""
        raise TypeError(f"lengths must hold integers, not {dtype}{hint}")


def read_lengths(given: Any) -> Array:
    """From any container that NumPy can read."""
    lengths, kept = read(given)
    if kept is not None:
        raise ValueError("lengths has masked elements, but each sequence needs a length")
    is_empty_list = lengths.size == 0 and isinstance(given, (list, tuple))
    check_integers(lengths.dtype.kind in "iu" or is_empty_list, lengths.dtype)
    return lengths


def check_lengths(lengths: Any, steps: int) -> None:
    """For those that the kernel cannot refuse itself."""
    is_bad = (lengths < 1) | (lengths > steps)
    if is_bad.any():
        raise ValueError(
            f"a sequence has the length {int(lengths[is_bad][0])}, but lengths must be from 1 to "
            f"{steps}, the number of steps"
        )
