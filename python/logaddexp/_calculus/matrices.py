"""logmatmulexp. These derivatives are those of logsumexp, with all the terms held in memory."""

from logaddexp._calculus import Array, Derivatives, Framework
from logaddexp._calculus.sums import Sum


def _terms(f: Framework, a: Array, b: Array) -> Array:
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


def _half_steps(da: Array, db: Array) -> Array:
    """Of the terms. The whole ones could overflow."""
    return da[..., None] / 2 + db[..., None, :, :] / 2


class Product(Derivatives):
    forward, backward = "logmatmulexp", "logmatmulexp_backward"
    in_float64 = True

    def tangent(self, *steps: Array) -> Array:
        return 2 * self._as_sum().tangent(_half_steps(*steps)).squeeze(-2)

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        (half,) = self._as_sum().curvature(grad[..., None, :], _half_steps(*steps))
        return [2 * half.sum(-1), 2 * half.sum(-3)]

    def _as_sum(self) -> Sum:
        terms = _terms(self.f, *self.inputs.values())
        return Sum(self.f, {"x": terms}, {**self.options, "axes": (-2,)})
