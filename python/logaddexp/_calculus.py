"""Formulas for derivatives that PyTorch and JAX share. Axes count from the end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

Array = Any  # of either framework
Axes = Sequence[int]


@dataclass(frozen=True)
class Framework:
    xp: Any  # torch or jax.numpy, for the functions that they name alike
    times: Callable[[Array, Array], Array]  # a product in which 0 times anything is 0
    detach: Callable[[Array], Array]


def repaired(f: Framework, result: Array, second_try: Array) -> Array:
    """The result where it is finite. Elsewhere an intermediate value may have overflowed."""
    return f.xp.where(f.xp.isfinite(result) | f.xp.isnan(second_try), result, second_try)


# Sums. With S the sum of b e^x, the slopes are w = b e^x / S in x, and p = e^x / S in b. Along the
# steps (dx, db) the result changes by dy = sum(w dx + p db), p by p (dx - dy), and w by
# w (dx - dy) + p db. A sum without weights has no p and no db.


def _total(terms: Array, axes: Axes) -> Array:
    return terms.sum(tuple(axes), keepdims=True) if axes else terms


def change_of_sum(
    f: Framework, slopes: Sequence[Array], steps: Sequence[Array], axes: Axes
) -> Array:
    first, *others = map(f.times, slopes, steps)
    return _total(sum(others, first), axes)


def change_of_slopes(
    f: Framework, slopes: Sequence[Array], steps: Sequence[Array], axes: Axes
) -> list[Array]:
    """Where one w is nearly 1 the formulas above would cancel, so its steps are taken out."""
    where, w, dx = f.xp.where, slopes[0], steps[0]
    dominates = abs(w - 1) < 0.5

    def spread_of(dx: Array, *db: Array) -> Array:
        dx = dx - _total(where(dominates, dx, 0), axes)  # as the w add up to 1, a constant is free
        return dx - change_of_sum(f, slopes, [dx, *db], axes)

    if len(slopes) == 1:
        return [f.times(w, spread_of(dx))]
    p, db = slopes[1], steps[1]
    # To the sum, a step db in a weight is a step db / b in its value.
    moved, rest = (
        f.times(where(dominates, p, 0) / where(dominates, w, 1), db),
        where(dominates, 0, db),
    )
    spread = spread_of(dx + moved, rest)
    return [f.times(w, spread) + f.times(p, rest), f.times(p, spread - moved)]


def change_of_cancelling_sum(
    f: Framework,
    slopes_at: Callable[[Array], Sequence[Array]],
    b: Array,
    p: Array,
    steps: Sequence[Array],
    axes: Axes,
) -> Array:
    """dy, also where S is so small or 0 that its terms would be opposite infinities.

    The terms are added up relative to the sum of their magnitudes, and only then divided by S.
    `slopes_at` gives w and p for other weights. There is at least one term.
    """
    xp, b, (dx, db) = f.xp, f.xp.broadcast_to(b, p.shape), steps
    has_terms = _total(b != 0, axes) > 0
    sizes = xp.where(has_terms, abs(b), 1)
    shares, powers = slopes_at(sizes)
    gain = _total(f.times(sizes, p), axes)

    # A step that all values share passes through, so the largest term's is taken out.
    def largest(values: Array) -> Array:
        return xp.amax(values, tuple(axes), keepdims=True) if axes else values

    common = xp.where(has_terms, largest(xp.where(shares == largest(shares), dx, -xp.inf)), 0)
    signed = f.times(xp.sign(b), shares)
    half = change_of_sum(f, [signed, powers], [dx / 2 - common / 2, db / 2], axes)
    return 2 * (common / 2 + f.times(gain, half))


# Matrix products.


def terms_of_product(f: Framework, a: Array, b: Array) -> Array:
    """a[..., i, k] + b[..., k, j] at [..., i, k, j], less a constant that is the same for every k.

    The constant is the largest of those sums, and is taken off before anything is rounded. So a
    huge mask in one operand does not swallow the other.
    """
    xp, operands = f.xp, (a[..., None], b[..., None, :, :])
    if not a.shape[-1]:
        return operands[0] + operands[1]
    x, y = (f.detach(xp.where(xp.isfinite(each), each, 0)) for each in operands)
    is_finite = xp.isfinite(operands[0]) & xp.isfinite(operands[1])
    high, low = x / 8, y / 8  # so that nothing below overflows
    for _ in range(2):  # the second round tells apart the sums that round alike in the first
        total = high + low
        part = total - high
        low = (high - (total - part)) + (low - part)  # Knuth's two-sum
        lowest = xp.finfo(total.dtype).min / 4
        high = total - xp.amax(xp.where(is_finite, total, lowest), -2, keepdims=True)
    # The other two are 0 or not finite, and carry the derivatives.
    return xp.where(is_finite, 8 * (high + low), 0) + (operands[0] - x) + (operands[1] - y)


@dataclass(frozen=True)
class Scan:
    """The second derivatives of y = logcumsumexp(x).

    Its Jacobian W has the entries e^(x[i] - y[j]) for i <= j, so W v is a running mean of v. The
    second derivative along v and dx is their running covariance. As a mean of products less a
    product of means, that cancels where one term dominates. Welford's recurrence does not, but it
    cancels where v and dx pick different terms. Then the mean of products is 0, which decides.
    """

    f: Framework
    x: Array
    y: Array
    axis: int
    reverse: bool
    mean: Callable[[Array], Array]  # multiplies by W
    transposed: Callable[[Array], Array]  # multiplies by its transpose

    def covariance(self, v: Array, dx: Array) -> Array:
        """The change of W v along dx."""
        times, v, dx = self.f.times, v / 2, dx / 2  # so that differences do not overflow
        mean_v, mean_dx, products = self.mean(v), self.mean(dx), self.mean(times(v, dx))
        welford = self.mean(times(self._deviation(v, mean_v), dx - self._previous(mean_dx)))
        return 4 * self.f.xp.where(products == 0, products - times(mean_v, mean_dx), welford)

    def curvature(self, grad: Array, dx: Array) -> Array:
        """The change of the gradient along dx: the transpose of `covariance`."""
        times, dx = self.f.times, dx / 2
        gradient, mean = self.transposed(grad), self.mean(dx)
        products, own = times(gradient, dx), times(gradient, self._deviation(dx, mean))
        plain = products - self.transposed(times(grad, mean))
        welford = own - self.transposed(self._next(own))
        return 2 * self.f.xp.where(products == 0, plain, welford)

    def _deviation(self, v: Array, mean: Array) -> Array:
        """v less its mean, which would cancel at a term that outweighs all before it.

        There it is v less the previous mean, times the share that the earlier terms keep. To find
        that share, terms change colour at each such place, and the old colour's mean is compared
        with its value a step before.
        """
        xp = self.f.xp
        outweighs = self.x > self._previous(self.y)
        count = xp.cumsum(outweighs, self.axis)
        is_red = (count + outweighs if self.reverse else count) % 2 == 1
        ones = xp.ones_like(mean)
        red, blue = self.mean(xp.where(is_red, ones, 0)), self.mean(xp.where(is_red, 0, ones))
        kept = xp.where(is_red, blue, red) / self._previous(xp.where(is_red, red, blue))
        return xp.where(outweighs, self.f.times(kept, v - self._previous(mean)), v - mean)

    def _previous(self, v: Array) -> Array:
        """The first element stays."""
        return self._moved(v, v, to_the_right=not self.reverse)

    def _next(self, v: Array) -> Array:
        """The last element gets 0."""
        return self._moved(v, self.f.xp.zeros_like(v), to_the_right=self.reverse)

    def _moved(self, v: Array, edge: Array, to_the_right: bool) -> Array:
        def cut(array: Array, start: int | None, stop: int | None) -> Array:
            return array[(..., slice(start, stop), *[slice(None)] * (-1 - self.axis))]

        if to_the_right:
            return self.f.xp.concatenate([cut(edge, None, 1), cut(v, None, -1)], self.axis)
        return self.f.xp.concatenate([cut(v, 1, None), cut(edge, -1, None)], self.axis)
