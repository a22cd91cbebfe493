"""What the kernels for chains compute, composed from logmatmulexp for devices that lack them.

The recursions are in logarithms, in float64. The largest score is taken out of each row before it
is used, so that no value grows with the length.

A step rounds a path's logarithm by about 2^-53 times its gap below the leader. If a path that fell
far behind turns out likely, the leader's score has to drop as far. So a sequence whose leader drops
by more than a limit in one step gives NaN, and so does one with a score above that limit, since it
could cancel. The caller then leaves the call to the CPU's kernel.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from logaddexp._calculus import Array, Framework, total
from logaddexp._calculus.chains import numbered
from logaddexp._chain_operands import MODELS, SCORES

_HOPELESS = -(2.0**900)  # lower finite gaps are raised to this, so that no sum overflows to -inf


def compose(
    f: Framework, inputs: Mapping[str, Array], outputs: Sequence[str], can_retry: bool
) -> list[Array]:
    """The outputs that have those names in a kernel. All but the path are float64.

    If the caller cannot retry, a step may be off by 2^-21 instead of 2^-37 before it gives NaN.
    """
    chain = _Chain(f, inputs, 2.0**16 if can_retry else 2.0**32)
    if "path" in outputs:
        return chain.decode()
    grad = f.widen(True, inputs["grad"])[0] if "grad" in inputs else None

    def output(name: str) -> Array:
        if name == "out":
            return chain.total(chain.forward[1], chain.log_sum(chain.forward[0]))
        own, shape = chain.probabilities(MODELS[name]), inputs[MODELS[name]].shape
        if grad is not None:
            own = f.times(grad[(..., *[None] * (own.ndim - grad.ndim))], own)
        axes = [i for i in range(-own.ndim, 0) if i < -len(shape) or shape[i] == 1]
        return total(own, axes).reshape(shape)

    return [output(name) for name in outputs]


class _Chain:
    """Past a length the recursions compute anything, and `where` discards it."""

    def __init__(self, f: Framework, inputs: Mapping[str, Array], limit: float) -> None:
        self.f, self.xp, self.limit, xp = f, f.xp, limit, f.xp
        emissions, moves, start, end = f.widen(True, *(inputs[name] for name in SCORES))
        *self.batch, self.steps, states = emissions.shape
        numbers, lengths = numbered(f, emissions, inputs.get("lengths"))
        is_bad = (lengths < 1) | (lengths > self.steps)
        self.is_read, self.is_last = (numbers <= lengths) | is_bad, numbers == lengths

        # The start and the end join the emissions.
        self.scores, self.tops = self.read(xp.where(is_bad, xp.nan, emissions))
        for edge, is_there in ((start, numbers == 1), (end, self.is_last)):
            gaps, top = self.read(xp.broadcast_to(edge, (*self.batch, states))[..., None, :])
            self.scores = self.scores + xp.where(is_there, gaps, 0)
            self.tops = self.tops + xp.where(is_there, top, 0)

        moves = xp.broadcast_to(moves, (*(moves.shape[:-2] or (1,)), states, states))
        gaps, top = self.read(moves.reshape(*moves.shape[:-2], states * states))
        self.moves, self.varies = gaps.reshape(moves.shape), moves.shape[-3] != 1
        self.tops = xp.concatenate([self.tops[..., :1, :], self.tops[..., 1:, :] + top], -2)

    def read(self, scores: Array) -> tuple[Array, Array]:
        """gaps() of an operand."""
        xp = self.xp
        gaps, top = self.gaps(xp.where(scores > self.limit, xp.nan, scores))
        return xp.where((gaps < _HOPELESS) & (gaps > -xp.inf), _HOPELESS, gaps), top

    def gaps(self, scores: Array) -> tuple[Array, Array]:
        """Each row less its largest score, and that score."""
        top = self.xp.amax(scores, -1, keepdims=True)
        return scores - self.finite(top), top

    def finite(self, shift: Array) -> Array:
        return self.xp.where(shift == -self.xp.inf, 0, shift)

    def log_sum(self, gaps: Array) -> Array:
        return self.xp.log(self.xp.exp(gaps).sum(-1, keepdims=True))

    def product(self, a: Array, b: Array) -> Array:
        return self.f.call("logmatmulexp", a=a, b=b, dtype=a.dtype)[0]

    def matrix(self, t: Any) -> Array:
        return self.moves[..., t if self.varies else 0, :, :]

    def recur(self, move: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
        """gaps() of the forward recursion's rows. They are NaN for a sequence that is in doubt."""
        xp = self.xp

        def advance(alpha: Array, t: Any) -> Array:
            return move(self.gaps(alpha)[0], self.matrix(t)) + self.scores[..., t + 1, :]

        rows, tops = self.gaps(self.f.scan(advance, self.scores[..., 0, :], self.steps - 1, False))
        drop = self.lowest(tops)
        is_sure = (drop >= -self.limit) | (drop == -xp.inf)
        return xp.where(is_sure, rows, xp.nan), xp.where(is_sure, tops, xp.nan)

    def lowest(self, tops: Array) -> Array:
        """Of the steps that are read. It is -inf if there is no path."""
        return self.xp.amin(self.xp.where(self.is_read, tops, 0), -2, keepdims=True)

    @cached_property
    def forward(self) -> tuple[Array, Array]:
        return self.recur(lambda row, matrix: self.product(row[..., None, :], matrix)[..., 0, :])

    def total(self, tops: Array, rest: Array | int = 0) -> Array:
        """All that was taken out of the rows, and `rest` at the last step."""
        parts = self.tops + tops + self.xp.where(self.is_last, rest, 0)
        return self.xp.where(self.is_read, parts, 0).sum((-2, -1))

    @cached_property
    def backward(self) -> tuple[Array, Array, Array]:
        """The marginals, and the logarithms by which a move's probability is its two ends'."""
        xp = self.xp

        def retreat(beta: Array, t: Any) -> Array:
            later = self.gaps(beta + self.scores[..., t + 1, :])[0]
            earlier = self.product(self.matrix(t), later[..., None])[..., 0]
            return xp.where(self.is_read[..., t + 1, :], earlier, 0)

        alpha = self.forward[0]
        beta = self.f.scan(retreat, xp.zeros_like(alpha[..., 0, :]), self.steps - 1, True)
        joint, top = self.gaps(alpha + beta)
        rest = self.finite(self.log_sum(joint))
        left = (alpha - self.finite(top) - rest)[..., :-1, :]
        entered = self.gaps(beta + self.scores)[0][..., 1:, :]
        left, entered = (xp.where(self.is_read[..., 1:, :], x, -xp.inf) for x in (left, entered))
        return xp.where(self.is_read, xp.exp(joint - rest), 0), left, entered

    def probabilities(self, operand: str) -> Array:
        """Each sequence's derivatives."""
        xp, (marginals, left, entered) = self.xp, self.backward
        if operand == "emissions":
            return marginals
        if operand == "start":
            return marginals[..., 0, :]
        if operand == "end":
            return xp.where(self.is_last, marginals, 0).sum(-2)
        if self.varies:
            ends = left[..., None] + entered[..., None, :]
        else:
            ends = self.product(xp.swapaxes(left, -1, -2), entered)[..., None, :, :]
        return xp.where(ends == -xp.inf, 0, xp.exp(ends + self.moves))

    def decode(self) -> list[Array]:
        xp = self.xp
        best, tops = self.recur(lambda row, matrix: xp.amax(row[..., None] + matrix, -2))
        column = *self.batch, best.shape[-1], 1

        def retreat(state: Array, t: Any) -> Array:
            matrix = xp.broadcast_to(self.matrix(t), (*column[:-1], best.shape[-1]))
            into = self.f.take(matrix, xp.broadcast_to(state[..., None], column), -1)[..., 0]
            into = xp.where(self.is_read[..., t + 1, :], into, 0)
            return xp.argmax(best[..., t, :] + into, -1)[..., None]

        path = self.f.scan(retreat, xp.argmax(best[..., -1:, :], -1), self.steps - 1, True)
        has_path = self.lowest(tops) > -xp.inf
        return [self.total(tops), xp.where(self.is_read & has_path, path, -1)[..., 0]]
