"""softmax and log_softmax.

With p the probabilities and T the temperature, a step dx changes their logarithms by c(dx) / T,
where c(v) = v - sum(p v). It changes p by B(dx) = p c(dx) / T, which is softmax's backward pass.
Steps are halved, lest their differences overflow.
"""

from logaddexp._calculus import Array, Derivatives, centred, total


class Softmax(Derivatives):
    forward, backward = "softmax", "softmax_backward"

    def tangent(self, *steps: Array) -> Array:
        return self.call(self.backward, grad=steps[0])[0]

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        p = self.call(self.forward)[0]
        halves = (centred(self.f, [p], [v / 2], self.axes) for v in (grad, *steps))
        return [4 * self.tangent(self.f.times(*halves)) / self.options["temperature"]]


class LogSoftmax(Derivatives):
    forward, backward = "log_softmax", "log_softmax_backward"

    def tangent(self, *steps: Array) -> Array:
        half = centred(self.f, self.call(Softmax.forward), [steps[0] / 2], self.axes)
        return self._unless_masked(2 * half / self.options["temperature"])

    def curvature(self, grad: Array, *steps: Array) -> list[Array]:
        whole = total(self._unless_masked(grad), self.axes) / self.options["temperature"]
        return [-self.f.times(whole, self.call(Softmax.backward, grad=steps[0])[0])]

    def _unless_masked(self, v: Array) -> Array:
        xp, x, where = self.f.xp, self.inputs["x"], self.inputs.get("where")
        return xp.where(x != -xp.inf if where is None else (x != -xp.inf) & where, v, 0)
