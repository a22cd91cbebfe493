"""chain_logsumexp.

Along a step in each operand, a path's score changes by some V. The total then changes by the mean
of V, and the probability p of a state or a move by p (the mean of V over the paths through it, less
the mean over all). Those means follow from the kernel's probabilities by linear recursions, so
no score is added to another here, and a huge mask swallows nothing.
"""

from collections.abc import Sequence
from typing import Any

from logaddexp._calculus import Array, Derivatives, Framework, centred
from logaddexp._chain_operands import SCORES, batch_of


def numbered(f: Framework, emissions: Array, lengths: Array | None) -> tuple[Array, Any]:
    """The steps, counted from 1, and the lengths. Both broadcast to the emissions."""
    steps = emissions.shape[-2]
    numbers = f.ones(emissions, (steps, 1)).cumsum(0)
    return numbers, numbers[-1] if lengths is None else lengths[..., None, None]


class Chain(Derivatives):
    forward, backward = "chain_logsumexp", "chain_logsumexp_backward"
    in_float64 = True

    def tangent(self, *steps: Array) -> Array:
        transitions = self.inputs["transitions"], steps[1]
        moves = self.f.xp.broadcast_shapes((1,), *(each.shape[-3:-2] for each in transitions))
        states, pairs, first, last = map(self.f.times, self._probabilities(*moves), steps)
        return states.sum((-2, -1)) + pairs.sum((-3, -2, -1)) + first.sum(-1) + last.sum(-1)

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        f, xp, times = self.f, self.f.xp, self.f.times
        moves = self.inputs["emissions"].shape[-2] - 1
        p, pairs, *_ = self._probabilities(moves)
        numbers, lengths = numbered(f, p, self.inputs.get("lengths"))
        shapes = self._shapes(moves, steps)
        of_states, of_moves, start, end = map(xp.broadcast_to, steps, shapes)
        of_states = of_states + xp.where(numbers == 1, start[..., None, :], 0)
        of_states = of_states + xp.where(numbers == lengths, end[..., None, :], 0)
        came_from, goes_to = (
            self._given(pairs, p[..., 1:, None, :]),
            self._given(pairs, p[..., :-1, :, None]),
        )

        def at(t: Any, means: Array) -> Array:
            """Less their own mean, so that they do not grow with the length."""
            return centred(f, [p[..., t, :]], [means], (-1,))

        def advance(before: Array, t: Any) -> Array:
            terms = at(t, before)[..., None] + of_moves[..., t, :, :]
            return times(came_from[..., t, :, :], terms).sum(-2) + of_states[..., t + 1, :]

        def retreat(after: Array, t: Any) -> Array:
            terms = at(t + 1, after + of_states[..., t + 1, :])[..., None, :]
            return times(goes_to[..., t, :, :], terms + of_moves[..., t, :, :]).sum(-1)

        # Given the state, the mean of V's part up to and with a step, and of its part after it.
        before = f.scan(advance, of_states[..., 0, :], moves, False)
        after = f.scan(retreat, xp.zeros_like(start), moves, True)
        through = before[..., :-1, :, None] + of_moves + (of_states + after)[..., 1:, None, :]
        grad = grad[..., None, None]
        dp = times(grad, times(p, centred(f, [p], [before + after], (-1,))))
        dpairs = times(grad[..., None], times(pairs, centred(f, [pairs], [through], (-2, -1))))
        return [dp, dpairs, dp[..., 0, :], xp.where(numbers == lengths, dp, 0).sum(-2)]

    def _shapes(self, moves: int, others: Sequence[Array] = ()) -> list[tuple[int, ...]]:
        """Those of the scores if no sequence shared any, with that many matrices each."""
        named = [*self.inputs.items(), *zip(SCORES, others, strict=False)]
        batches = (batch_of(name, each.shape) for name, each in named if each is not None)
        batch = self.f.xp.broadcast_shapes(*batches)
        steps, states = self.inputs["emissions"].shape[-2:]
        owns = (steps, states), (moves, states, states), (states,), (states,)
        return [(*batch, *own) for own in owns]

    def _probabilities(self, moves: int) -> Sequence[Array]:
        """Each sequence's own gradients."""
        shapes = self._shapes(moves)
        scores = {
            name: self.f.xp.broadcast_to(self.inputs[name], shape)
            for name, shape in zip(SCORES, shapes, strict=True)
        }
        ones = self.f.ones(scores["emissions"], shapes[0][:-2])
        return self.call(self.backward, grad=ones, **scores)

    def _given(self, pairs: Array, p: Array) -> Array:
        """pairs / p, or 0 where p is so small that further derivatives of that would overflow."""
        xp = self.f.xp
        counts = p > float(xp.finfo(p.dtype).tiny) ** 0.25
        return xp.where(counts, pairs / xp.where(counts, p, 1), 0)
