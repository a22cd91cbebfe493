"""logsumexp.

With S the sum of b e^x, the slopes are w = b e^x / S in x, and p = e^x / S in b. Along the steps
(dx, db) the result changes by dy = sum(w dx + p db), p by p (dx - dy), and w by w (dx - dy) + p db.
A sum without weights has no p and no db.
"""

from collections.abc import Sequence

from logaddexp._calculus import Array, Derivatives, centred, change_of_sum, total


class Sum(Derivatives):
    forward, backward = "logsumexp", "logsumexp_backward"

    def tangent(self, *steps: Array) -> Array:
        return change_of_sum(self.f, self._slopes(*self.inputs.values()), steps, self.axes)

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        slopes = self._slopes(*self.inputs.values())
        halves = self._change_of_slopes(slopes, *(step / 2 for step in steps))  # lest they overflow
        return [2 * self.f.times(grad, half) for half in halves]

    def _slopes(self, *terms: Array) -> Sequence[Array]:
        xp = self.f.xp
        whole = xp.broadcast_shapes(*(each.shape for each in terms))
        shape = [1 if i in self.axes else n for i, n in enumerate(whole, -len(whole))]
        named = {n: xp.broadcast_to(t, whole) for n, t in zip(self.inputs, terms, strict=True)}
        return self.call(self.backward, grad=self.f.ones(terms[0], shape), **named)

    def _change_of_slopes(self, slopes: Sequence[Array], *steps: Array) -> list[Array]:
        return [self.f.times(slopes[0], centred(self.f, slopes, steps, self.axes))]


class WeightedSum(Sum):
    backward = "weighted_logsumexp_backward"

    def tangent(self, *steps: Array) -> Array:
        slopes = self._slopes(*self.inputs.values())
        change = change_of_sum(self.f, slopes, steps, self.axes)
        if 0 in slopes[0].shape:
            return change
        apart = WeightedSum(self.f, dict.fromkeys(self.inputs), self.options)  # it holds no tracer
        return self.f.retried(change, apart._cancelling, *self.inputs.values(), slopes[1], *steps)

    def _change_of_slopes(self, slopes: Sequence[Array], *steps: Array) -> list[Array]:
        """To the sum, a step db in a dominant weight is a step db / b in its value."""
        where, times, (w, p), (dx, db) = self.f.xp.where, self.f.times, slopes, steps
        dominates = abs(w - 1) < 0.5
        moved = times(where(dominates, p, 0) / where(dominates, w, 1), db)
        rest = where(dominates, 0, db)
        spread = centred(self.f, slopes, [dx + moved, rest], self.axes)
        return [times(w, spread) + times(p, rest), times(p, spread - moved)]

    def _cancelling(self, x: Array, b: Array, p: Array, dx: Array, db: Array) -> Array:
        """dy, also where S is so small or 0 that its terms would be opposite infinities.

        The terms are added up relative to the sum of their magnitudes, and only then divided by S.
        """
        xp, times, axes = self.f.xp, self.f.times, self.axes
        b = xp.broadcast_to(b, p.shape)
        has_terms = total(b != 0, axes) > 0
        sizes = xp.where(has_terms, abs(b), 1)
        shares, powers = self._slopes(x, sizes)
        gain = total(times(sizes, p), axes)

        # A step that all values share passes through, so the largest term's is taken out.
        def largest(values: Array) -> Array:
            return xp.amax(values, tuple(axes), keepdims=True) if axes else values

        common = xp.where(has_terms, largest(xp.where(shares == largest(shares), dx, -xp.inf)), 0)
        slopes = times(xp.sign(b), shares), powers
        half = change_of_sum(self.f, slopes, [dx / 2 - common / 2, db / 2], axes)
        return 2 * (common / 2 + times(gain, half))
