"""y = logcumsumexp(x).

Its Jacobian W has the entries e^(x[i] - y[j]) for i <= j, so W v is a running mean of v. The second
derivative along v and dx is their running covariance. As a mean of products less a product of
means, that cancels where one term dominates. Welford's recurrence does not, but it cancels where v
and dx pick different terms. Then the mean of products is 0, which decides.
"""

from logaddexp._calculus import Array, Derivatives


class Scan(Derivatives):
    forward, backward = "logcumsumexp", "logcumsumexp_backward"
    tangent_kernel = "logcumsumexp_tangent"
    in_float64 = True

    def tangent(self, *steps: Array) -> Array:
        return self.call("logcumsumexp_tangent", step=steps[0])[0]

    def covariance(self, v: Array, dx: Array) -> Array:
        """The change of W v along dx."""
        times, v, dx = self.f.times, v / 2, dx / 2  # so that differences do not overflow
        mean_v, mean_dx, products = self.tangent(v), self.tangent(dx), self.tangent(times(v, dx))
        welford = self.tangent(times(self._deviation(v, mean_v), dx - self._previous(mean_dx)))
        return 4 * self.f.xp.where(products == 0, products - times(mean_v, mean_dx), welford)

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        """The transpose of `covariance`."""
        times, dx = self.f.times, steps[0] / 2
        gradient, mean = self._transposed(grad), self.tangent(dx)
        products, own = times(gradient, dx), times(gradient, self._deviation(dx, mean))
        plain = products - self._transposed(times(grad, mean))
        welford = own - self._transposed(self._next(own))
        return [2 * self.f.xp.where(products == 0, plain, welford)]

    def _transposed(self, grad: Array) -> Array:
        return self.call(self.backward, grad=grad)[0]

    def _deviation(self, v: Array, mean: Array) -> Array:
        """v less its mean, which would cancel at a term that outweighs all before it.

        There it is v less the previous mean, times the share that the earlier terms keep. To find
        that share, terms change colour at each such place, and the old colour's mean is compared
        with its value a step before.
        """
        xp, x = self.f.xp, self.inputs["x"]
        outweighs = x > self._previous(self.call(self.forward, x=self.f.detach(x))[0])
        count = xp.cumsum(outweighs, self.axes[0])
        is_red = (count + outweighs if self.options["reverse"] else count) % 2 == 1
        ones = xp.ones_like(mean)
        red, blue = self.tangent(xp.where(is_red, ones, 0)), self.tangent(xp.where(is_red, 0, ones))
        kept = xp.where(is_red, blue, red) / self._previous(xp.where(is_red, red, blue))
        return xp.where(outweighs, self.f.times(kept, v - self._previous(mean)), v - mean)

    def _previous(self, v: Array) -> Array:
        """The first element stays."""
        return self._moved(v, v, to_the_right=not self.options["reverse"])

    def _next(self, v: Array) -> Array:
        """The last element gets 0."""
        return self._moved(v, self.f.xp.zeros_like(v), to_the_right=self.options["reverse"])

    def _moved(self, v: Array, edge: Array, to_the_right: bool) -> Array:
        def cut(array: Array, start: int | None, stop: int | None) -> Array:
            return array[(..., slice(start, stop), *[slice(None)] * (-1 - self.axes[0]))]

        if to_the_right:
            return self.f.xp.concatenate([cut(edge, None, 1), cut(v, None, -1)], self.axes[0])
        return self.f.xp.concatenate([cut(v, 1, None), cut(edge, -1, None)], self.axes[0])
