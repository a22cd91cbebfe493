"""One record for each operation on rows, with the derivatives that PyTorch and JAX share.

An operation's first derivatives in reverse mode are a kernel. Its record adds forward mode and
second derivatives, as formulas in the kernels. So each framework can differentiate to any order.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

Array = Any  # of either framework
Arrays = Sequence[Array]
Axes = Sequence[int]  # they count from the end, and stay in a result


@dataclass(frozen=True)
class Framework:
    xp: Any  # torch or jax.numpy, for the functions that they name alike
    times: Callable[[Array, Array], Array]  # 0 times anything is 0
    detach: Callable[[Array], Array]
    ones: Callable[[Array, Sequence[int]], Array]  # of that array's type, and that shape
    take: Callable[[Array, Array, int], Array]  # (terms, indices, axis)
    # (is_double, *arrays), in float32 or else in float64 if any is. What is not real is unchanged.
    widen: Callable[..., list[Array]]
    # (result, formula, *operands): the result, with the formula's where it is not finite.
    retried: Callable[..., Array]
    call: Callable[..., Sequence[Array]]  # (operation's name, **operands and options)
    # (move, state, count, reverse): the state and what move(state, t) makes of it for each t below
    # count, in the order of t along a new last axis but one. In reverse, t counts down.
    scan: Callable[[Callable[[Array, Any], Array], Array, int, bool], Array]


def total(terms: Array, axes: Axes) -> Array:
    return terms.sum(tuple(axes), keepdims=True) if axes else terms


def change_of_sum(f: Framework, slopes: Arrays, steps: Arrays, axes: Axes) -> Array:
    """Of a logsumexp, given its slope and a step in each operand."""
    first, *others = map(f.times, slopes, steps)
    return total(sum(others, first), axes)


def centred(f: Framework, slopes: Arrays, steps: Arrays, axes: Axes) -> Array:
    """The step in the values, less that change.

    It would cancel where one slope is nearly 1, so that value's step is taken out first.
    """
    dx = steps[0] - total(f.xp.where(abs(slopes[0] - 1) < 0.5, steps[0], 0), axes)
    return dx - change_of_sum(f, slopes, [dx, *steps[1:]], axes)


class Derivatives:
    """Those of an operation at its inputs. There is a step for each input but `where`."""

    # The names of the kernels.
    forward: ClassVar[str]
    backward: ClassVar[str]
    tangent_kernel: ClassVar[str | None] = None  # then `covariance` is needed too

    in_float64: ClassVar[bool] = False

    def __init__(
        self, f: Framework, inputs: Mapping[str, Array], options: Mapping[str, Any]
    ) -> None:
        self.f, self.inputs, self.options = f, inputs, options
        self.axes: Axes = options.get("axes", ())

    @classmethod
    def at(
        cls, f: Framework, inputs: Mapping[str, Array], options: Mapping[str, Any], *vectors: Array
    ) -> tuple[Any, list[Array]]:
        """With all in one wide type, lest a term overflow or round where the result does not."""
        is_double = cls.in_float64 or options.get("dtype") == f.xp.float64
        # A low temperature magnifies probabilities that are too small for float32.
        is_double = is_double or not 2**-10 < options.get("temperature", 1) < 2**100
        wide = f.widen(is_double, *inputs.values(), *vectors)
        own = {**options, "dtype": wide[0].dtype, "fast": False}
        return cls(f, dict(zip(inputs, wide, strict=False)), own), wide[len(inputs) :]

    def call(self, name: str, **operands: Array) -> Sequence[Array]:
        return self.f.call(name, **{**self.options, **self.inputs, **operands})

    def tangent(self, *steps: Array) -> Array:
        """The result's change along the steps."""
        raise NotImplementedError

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        """The gradients' change along the steps, before any sum over axes that were broadcast."""
        raise NotImplementedError
