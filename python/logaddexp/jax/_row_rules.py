"""The primitives of an operation on rows, with derivatives from its record in `_calculus`.

Beside the result there are four. Each takes some vectors, in which it is linear, and then the
inputs. The tangent and the gradients are each other's transposes, and so are their changes along
further steps, the covariance and the curvature.
"""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from logaddexp._calculus import Derivatives, Framework
from logaddexp._signatures import SIGNATURES
from logaddexp.jax import _kernels
from logaddexp.jax._overflow import retried
from logaddexp.jax._primitive import Linear, Primitive
from logaddexp.jax._reducers import refuse
from logaddexp.jax._times import Step, plus, times, wide

Arrays = Sequence[Array]

_KERNELS: dict[str, Callable[..., Arrays]] = {}  # by name. They take their operands by name too
_OPTIONS = "axes", "dtype", "fast", "reverse", "temperature"


def _widen(is_double: bool, *arrays: Array) -> list[Array]:
    """An exact weight may be float64 even without x64."""
    dtype = wide(*(a.dtype for a in arrays), jnp.float64 if is_double else jnp.float32)
    return [a if a.dtype in (bool, jnp.float64) else a.astype(dtype) for a in arrays]


JAX = Framework(
    jnp,
    times,
    jax.lax.stop_gradient,
    lambda like, shape: jnp.ones(shape, like.dtype),
    _widen,
    lambda result, formula, *operands: retried([result], lambda *a: [formula(*a)], *operands)[0],
    lambda name, **named: _KERNELS[name](**named),
)


def _or_zeros(steps: Sequence[Step], inputs: Arrays) -> list[Array]:
    return [
        jnp.zeros(x.shape, jax.dtypes.canonicalize_dtype(x.dtype)) if dx is None else dx
        for dx, x in zip(steps, inputs, strict=False)
    ]


def _formula(name: str, formula: Callable[..., Arrays]) -> Primitive:
    """JAX cannot differentiate float64 code without x64, so higher orders follow that setting."""

    def compute(*operands: Array, **options: Any) -> Arrays:
        with jax.enable_x64(True):
            return formula(*operands, **options)

    primitive = Primitive(name, compute, in_reducer=refuse)
    primitive.jvp_like(formula)
    return primitive


class RowOperation:
    """`result` takes the inputs in the kernel's order, and then options. `dtype` is one."""

    def __init__(self, record: type[Derivatives]) -> None:
        self._record, self._backward = record, SIGNATURES[record.backward]
        self._count = len(self._backward.outputs)  # of the inputs that have derivatives
        name = record.backward.removesuffix("_backward")
        self.result = Primitive(name, self._run_forward, in_reducer=refuse)
        self._gradients = Primitive(record.backward, self._run_backward, in_reducer=refuse)
        self._tangent = _formula(f"{name}_tangent", self._find_tangent)
        self._curvature = _formula(f"{name}_curvature", self._find_curvature)
        self._covariance = _formula(f"{name}_covariance", self._find_covariance)

        self.result.jvp(self.result_jvp)
        self._gradients.jvp(self._gradients_jvp)
        self._gradients.transpose(self._gradients_transpose)
        self._gradients.before_batch(self._with_own_inputs)
        self._tangent.jvp(self._tangent_jvp)
        self._tangent.transpose(self._tangent_transpose)
        self._curvature.transpose(self._curvature_transpose)
        self._covariance.transpose(self._covariance_transpose)

        _KERNELS[name] = self._by_name(self.result)
        _KERNELS[record.backward] = self._by_name(
            self._gradients, "grad", wanted=(True,) * self._count
        )
        if record.tangent_kernel:
            _KERNELS[record.tangent_kernel] = self._by_name(self._tangent, "step")

    def _by_name(self, primitive: Primitive, *vector: str, **fixed: Any) -> Callable[..., Arrays]:
        def call(**named: Any) -> Arrays:
            operands = [named[name] for name in (*vector, *self._backward.terms) if name in named]
            return primitive(*operands, **{n: named[n] for n in _OPTIONS if n in named}, **fixed)

        return call

    def _named(self, inputs: Arrays) -> dict[str, Array]:
        return dict(zip(self._backward.terms, inputs, strict=False))

    def _at(self, operands: Arrays, vectors: int, options: Any) -> Any:
        inputs = self._named(operands[vectors:])
        if self._backward.roles["grad"] == "term_input":  # each of a batch of vectors needs its x
            inputs["x"] = jnp.broadcast_arrays(*operands)[vectors]
        return self._record.at(JAX, inputs, options, *operands[:vectors])

    # What the primitives compute.

    def _run_forward(self, *inputs: Array, dtype: Any, **options: Any) -> Any:
        signature = SIGNATURES[self._record.forward]
        outputs = signature.outputs[: 2 if "weights" in self._backward.terms else 1]  # and a sign
        return _kernels.rows(
            signature, self._named(inputs), dict.fromkeys(outputs, dtype), **options
        )

    def _run_backward(self, grad: Array, *inputs: Array, wanted: Any, **options: Any) -> Any:
        types = (jax.dtypes.canonicalize_dtype(x.dtype) for x in inputs)
        outputs = dict(compress(zip(self._backward.outputs, types, strict=False), wanted))
        options = {name: value for name, value in options.items() if name not in ("dtype", "fast")}
        return _kernels.rows(
            self._backward, {**self._named(inputs), "grad": grad}, outputs, **options
        )

    def _find_tangent(self, *operands: Array, **options: Any) -> Any:
        if name := self._record.tangent_kernel:
            inputs, dtype = {"step": operands[0], **self._named(operands[1:])}, options.pop("dtype")
            return _kernels.rows(SIGNATURES[name], inputs, {"out": dtype}, **options)
        point, steps = self._at(operands, self._count, options)
        return [point.tangent(*steps).astype(options["dtype"])]

    def _find_curvature(self, *operands: Array, **options: Any) -> Arrays:
        point, vectors = self._at(operands, 1 + self._count, options)
        dtype = wide(options["dtype"], operands[1 + self._count].dtype)
        return [change.astype(dtype) for change in point.curvature(*vectors)]

    def _find_covariance(self, *operands: Array, **options: Any) -> Arrays:
        count, dtype = self._count, wide(options["dtype"])
        point, vectors = self._at(operands, 2 * count, options)
        if self._record.tangent_kernel:
            return [
                point.covariance(
                    *jnp.broadcast_arrays(*vectors, *point.inputs.values())[:2]
                ).astype(dtype)
            ]
        inputs = list(point.inputs.values())

        def tangent(*reals: Array) -> Any:
            return self._record(JAX, self._named([*reals, *inputs[count:]]), point.options).tangent(
                *vectors[:count]
            )

        reals, steps = zip(*map(jnp.broadcast_arrays, inputs, vectors[count:]), strict=False)
        return [
            jax.jvp(
                tangent, reals, tuple(s.astype(x.dtype) for s, x in zip(steps, reals, strict=True))
            )[1].astype(dtype)
        ]

    # Their derivatives.

    def result_jvp(
        self, inputs: Arrays, steps: Sequence[Step], results: Arrays, **options: Any
    ) -> Any:
        change = self._tangent(*_or_zeros(steps[: self._count], inputs), *inputs, **options)
        return *change, *[None] * (len(results) - 1)  # a sign does not change

    def _tangent_jvp(self, operands: Arrays, steps: Sequence[Step], _: Any, **options: Any) -> Any:
        count, inputs = self._count, operands[self._count :]
        first, second = steps[:count], steps[count : 2 * count]
        changes = []
        if any(step is not None for step in first):
            changes += self._tangent(*_or_zeros(first, operands), *inputs, **options)
        if any(step is not None for step in second):
            changes += self._covariance(
                *operands[:count], *_or_zeros(second, inputs), *inputs, **options
            )
        return [plus(*changes)]

    def _gradients_jvp(
        self, operands: Arrays, steps: Sequence[Step], _: Any, wanted: Any, **options: Any
    ) -> Any:
        (grad, *inputs), (dgrad, *own), parts = operands, steps[: 1 + self._count], []
        if dgrad is not None:
            parts.append(self._gradients(dgrad, *inputs, wanted=wanted, **options))
        if any(step is not None for step in own):
            changes = self._curvature(grad, *_or_zeros(own, inputs), *inputs, **options)
            parts.append(list(compress(map(_summed_like, changes, inputs), wanted)))
        return [plus(*each) for each in zip(*parts, strict=True)]

    def _with_own_inputs(self, grad: Array, *inputs: Array, wanted: Any, **_: Any) -> Arrays:
        """Each member of the batch has gradients of its own, even for an input that they share."""
        batch = jnp.broadcast_shapes(*(each.shape[:1] for each in (grad, *inputs)))
        whole = (jnp.broadcast_to(x, batch + x.shape[1:]) for x in inputs)
        return grad, *(
            w if is_wanted else x
            for w, x, is_wanted in zip(whole, inputs, (*wanted, False), strict=False)
        )

    def _tangent_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        steps, inputs = operands[: self._count], list(operands[self._count :])
        wanted = tuple(isinstance(step, Linear) for step in steps)
        for i, step in enumerate(
            steps
        ):  # a batch of steps, such as a Jacobian's, has a gradient for each
            inputs[i] = jnp.broadcast_to(
                inputs[i], jnp.broadcast_shapes(inputs[i].shape, step.shape)
            )
        found = iter(self._gradients(*cotangents, *inputs, wanted=wanted, **options))
        return *(next(found) if is_wanted else None for is_wanted in wanted), *[None] * len(inputs)

    def _gradients_transpose(
        self, cotangents: Arrays, operands: Any, wanted: Any, **options: Any
    ) -> Any:
        given, inputs = iter(cotangents), operands[1:]
        steps = _or_zeros([next(given) if is_wanted else None for is_wanted in wanted], inputs)
        return *self._tangent(*steps, *inputs, **options), *[None] * len(inputs)

    def _curvature_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        grad, steps, inputs = (
            operands[0],
            operands[1 : 1 + self._count],
            operands[1 + self._count :],
        )
        if isinstance(grad, Linear):
            return *self._covariance(*cotangents, *steps, *inputs, **options), *[None] * (
                len(operands) - 1
            )
        return None, *self._curvature(grad, *cotangents, *inputs, **options), *[None] * len(inputs)

    def _covariance_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        count, inputs = self._count, operands[2 * self._count :]
        first, second = operands[:count], operands[count : 2 * count]
        known = second if any(isinstance(step, Linear) for step in first) else first
        changes = self._curvature(*cotangents, *known, *inputs, **options)
        return *changes, *changes, *[None] * len(inputs)


def _summed_like(change: Array, x: Array) -> Array:
    surplus = [i for i, n in enumerate(x.shape) if n == 1 and change.shape[i] != 1]
    return change.sum(surplus, keepdims=True) if surplus else change
