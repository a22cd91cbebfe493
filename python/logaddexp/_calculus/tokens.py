"""selective_log_softmax with its entropy, and softmax_kl.

As in softmax.py, a step dx changes the log-probabilities by c = (dx - sum(p dx)) / T, and p by p c.

    e = -p (log p + H) / T        the entropy's slopes, change by  e c - p (c + dH) / T
    a = p (log(p / q) - KL) / T   the divergence's in p, change by  a c + p (c - cq - dKL) / T
    b = (q - p) / T               those in q, change by  (q cq - p c) / T

Each row of slopes adds up to 0, so c T serves as the step, and a likely term's does not cancel.
"""

from functools import cached_property
from typing import ClassVar

from logaddexp._calculus import Array, Arrays, Derivatives, centred, total
from logaddexp._calculus.softmax import LogSoftmax, Softmax


def part(array: Array, axis: int, start: int | None, end: int | None) -> Array:
    """A slice along an axis that counts from the end."""
    return array[(..., slice(start, end), *[slice(None)] * (-1 - axis))]


class Summarised(Derivatives):
    """An operation with a saved summary. It may have several results, any of which may be None.

    `tangent` and `curvature` have those side by side along the axis.
    """

    cotangents: ClassVar[tuple[str, ...]]  # the backward kernel's name for that of each result

    def tangents(self, *steps: Array) -> Arrays:
        raise NotImplementedError

    def curvatures(self, grads: Arrays, *steps: Array) -> list[Array]:
        raise NotImplementedError

    def tangent(self, *steps: Array) -> Array:
        changes = [change for change in self.tangents(*steps) if change is not None]
        return self.f.xp.concatenate(changes, self.axes[0])

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        return self.curvatures(self.apart(grad, self.axes[0], self.options), *steps)

    @staticmethod
    def apart(results: Array, axis: int, options: Array) -> Arrays:
        """Each of those that lie side by side."""
        return [results]

    def _of(self, name: str, x: Array, **vector: Array) -> Array:
        """A kernel of softmax.py."""
        return self.call(name, x=x, **vector)[0]

    def _change_of_logs(self, p: Array, step: Array) -> Array:
        return 2 * centred(self.f, [p], [step / 2], self.axes) / self.options["temperature"]

    def _along(self, slopes: Array, change_of_logs: Array) -> Array:
        return total(self.f.times(slopes, change_of_logs), self.axes) * self.options["temperature"]


class Selective(Summarised):
    forward, backward = "selective_log_softmax", "selective_log_softmax_backward"
    cotangents = "grad", "grad_entropy"

    @staticmethod
    def apart(results: Array, axis: int, options: Array) -> Arrays:
        if not options["want_entropy"]:
            return [results, None]
        return [part(results, axis, None, -1), part(results, axis, -1, None)]

    def tangents(self, *steps: Array) -> Arrays:
        c = self._change_of_logs(self._p, steps[0])
        of_entropy = self._along(self._slopes, c) if self.options["want_entropy"] else None
        return [self.f.times(self._counts, self._picked(c)), of_entropy]

    def curvatures(self, grads: Arrays, *steps: Array) -> list[Array]:
        (grad, grad_entropy), times, temperature = grads, self.f.times, self.options["temperature"]
        change_of_p = self._of(Softmax.backward, self._x, grad=steps[0])
        parts = []
        if grad is not None:
            whole = total(times(self._counts, grad), self.axes)
            parts.append(-times(whole / temperature, change_of_p))
        if grad_entropy is not None:
            c = self._change_of_logs(self._p, steps[0])
            shared = change_of_p + times(self._p, self._along(self._slopes, c))
            parts.append(times(grad_entropy, times(self._slopes, c) - shared / temperature))
        return [sum(parts[1:], parts[0])]

    @cached_property
    def _is_ignored(self) -> Array:
        return self.inputs["index"] == self.options["ignore_index"]

    @cached_property
    def _x(self) -> Array:
        """A row that is not read is like one that is masked."""
        x, axis = self.inputs["x"], self.axes[0]
        if self._is_ignored.shape[axis] == 0:
            return x
        return self.f.xp.where(total(~self._is_ignored, self.axes) == 0, -self.f.xp.inf, x)

    @cached_property
    def _p(self) -> Array:
        return self._of(Softmax.forward, self._x)

    @cached_property
    def _slopes(self) -> Array:
        """Of the entropy."""
        xp, logs = self.f.xp, self._of(LogSoftmax.forward, self._x)
        return self._of(Softmax.backward, self._x, grad=-xp.where(logs == -xp.inf, 0, logs))

    def _picked(self, terms: Array) -> Array:
        index, axis = self.inputs["index"], self.axes[0]
        if terms.shape[axis] == 0:
            return 0 * self.f.ones(terms, index.shape)
        return self.f.take(terms, self.f.xp.clip(index, 0, terms.shape[axis] - 1), axis)

    @cached_property
    def _counts(self) -> Array:
        """1 for an index with a gradient, 0 for one without, and NaN for one outside its row."""
        xp, index, x = self.f.xp, self.inputs["index"], self._picked(self.f.detach(self._x))
        is_outside = (index < 0) | (index >= self._x.shape[self.axes[0]])
        counts = xp.where(is_outside, xp.nan, xp.where(x == -xp.inf, 0, xp.ones_like(x)))
        return xp.where(self._is_ignored, 0, counts)


class Kl(Summarised):
    forward, backward = "softmax_kl", "softmax_kl_backward"
    cotangents = ("grad",)

    def tangents(self, *steps: Array) -> Arrays:
        return [self._change(*map(self._change_of_logs, self._probabilities, steps))]

    def curvatures(self, grads: Arrays, *steps: Array) -> list[Array]:
        (p, q), xp, times = self._probabilities, self.f.xp, self.f.times
        c, cq = map(self._change_of_logs, (p, q), steps)
        temperature = self.options["temperature"]
        in_p = times(self._slopes[0], c) + times(p, c - cq - self._change(c, cq)) / temperature
        in_q = (times(q, cq) - times(p, c)) / temperature
        is_constant = (self.call(self.forward)[0] == xp.inf) | (total(p, self.axes) == 0)
        return [times(xp.where(is_constant, 0, grads[0]), change) for change in (in_p, in_q)]

    def _change(self, *changes_of_logs: Array) -> Array:
        in_p, in_q = map(self._along, self._slopes, changes_of_logs)
        return in_p + in_q

    @cached_property
    def _probabilities(self) -> Arrays:
        return [self._of(Softmax.forward, self.inputs[name]) for name in ("x", "q")]

    @cached_property
    def _slopes(self) -> Arrays:
        x = self.inputs["x"]
        shape = [1 if axis in self.axes else n for axis, n in enumerate(x.shape, -x.ndim)]
        return self.call(self.backward, grad=self.f.ones(x, shape))
