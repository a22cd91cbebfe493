"""The primitives of an operation on rows, with derivatives from its record in `_calculus`.

    result(*inputs)
    tangent(*steps, *inputs)                   the result's change along the steps
    gradients(grad, *inputs)                   the transpose of that
    covariance(*steps, *further, *inputs)      the tangent's change along further steps
    curvature(grad, *further, *inputs)         the gradients' change along them

Each is linear in every vector that comes before the inputs. There is a step for each input but
`where`, which comes last.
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
from logaddexp.jax._primitive import Linear, Primitive, summed_to
from logaddexp.jax._reducers import refuse
from logaddexp.jax._times import Step, plus, times, wide

Arrays = Sequence[Array]
Steps = Sequence[Step]

_KERNELS: dict[str, Callable[..., Arrays]] = {}  # by name. They take their operands by name too
_OPTIONS = "axes", "dtype", "fast", "reverse", "temperature"


def _widen(is_double: bool, *arrays: Array) -> list[Array]:
    """An exact weight may be float64 even without x64."""
    dtype = wide(*(a.dtype for a in arrays), jnp.float64 if is_double else jnp.float32)
    return [
        a if a.dtype.kind in "bi" or a.dtype == jnp.float64 else a.astype(dtype) for a in arrays
    ]


def _scan(move: Callable[[Array, Array], Array], state: Array, count: int, reverse: bool) -> Array:
    if count == 0:
        return state[..., None, :]
    states = jax.lax.scan(lambda s, t: (move(s, t),) * 2, state, jnp.arange(count), reverse=reverse)
    parts = [state[None], states[1]]
    return jnp.moveaxis(jnp.concatenate(parts[::-1] if reverse else parts), 0, -2)


JAX = Framework(
    jnp,
    times,
    jax.lax.stop_gradient,
    lambda like, shape: jnp.ones(shape, like.dtype),
    jnp.take_along_axis,
    _widen,
    lambda result, formula, *operands: retried([result], lambda *a: [formula(*a)], *operands)[0],
    lambda name, **named: _KERNELS[name](**named),
    _scan,
)


def _any(steps: Steps) -> bool:
    return any(step is not None for step in steps)


def _or_zeros(steps: Steps, inputs: Arrays) -> list[Array]:
    return [
        jnp.zeros(x.shape, jax.dtypes.canonicalize_dtype(x.dtype)) if dx is None else dx
        for dx, x in zip(steps, inputs, strict=False)
    ]


def _spread(found: Arrays, wanted: Sequence[bool]) -> Steps:
    """With None for each that was not wanted."""
    left = iter(found)
    return [next(left) if is_wanted else None for is_wanted in wanted]


def with_whole_batch(operands: Arrays, which: Sequence[bool]) -> Arrays:
    """Those that are chosen are broadcast along the first axis."""
    batch = jnp.broadcast_shapes(*(each.shape[:1] for each in operands))
    pairs = zip(operands, which, strict=False)
    return [jnp.broadcast_to(x, batch + x.shape[1:]) if is_whole else x for x, is_whole in pairs]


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
        self._names = self._backward.terms  # of all the inputs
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
        every = (True,) * self._count
        _KERNELS[record.backward] = self._by_name(self._gradients, "grad", wanted=every)
        if record.tangent_kernel:
            _KERNELS[record.tangent_kernel] = self._by_name(self._tangent, "step")

    def _by_name(self, primitive: Primitive, *vector: str, **fixed: Any) -> Callable[..., Arrays]:
        def call(**named: Any) -> Arrays:
            operands = [named[name] for name in (*vector, *self._names) if name in named]
            return primitive(*operands, **{n: named[n] for n in _OPTIONS if n in named}, **fixed)

        return call

    def _named(self, inputs: Arrays) -> dict[str, Array]:
        return dict(zip(self._names, inputs, strict=False))

    def _split(self, operands: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
        """The steps that they start with, and the rest."""
        return operands[: self._count], operands[self._count :]

    def _at(self, inputs: Arrays, options: Any, *vectors: Array) -> tuple[Any, list[Array]]:
        named = self._named(inputs)
        if self._backward.roles["grad"] == "term_input":  # each of a batch of vectors needs its x
            named["x"] = jnp.broadcast_arrays(*inputs, *vectors)[0]
        return self._record.at(JAX, named, options, *vectors)

    # What the primitives compute.

    def _run_forward(self, *inputs: Array, dtype: Any, **options: Any) -> Any:
        signature = SIGNATURES[self._record.forward]
        names = signature.outputs[: 2 if "weights" in self._backward.terms else 1]  # and a sign
        return _kernels.rows(signature, self._named(inputs), dict.fromkeys(names, dtype), **options)

    def _run_backward(self, grad: Array, *inputs: Array, wanted: Any, **options: Any) -> Any:
        types = (jax.dtypes.canonicalize_dtype(x.dtype) for x in inputs)
        outputs = dict(compress(zip(self._backward.outputs, types, strict=False), wanted))
        own = {name: value for name, value in options.items() if name not in ("dtype", "fast")}
        return _kernels.rows(self._backward, {**self._named(inputs), "grad": grad}, outputs, **own)

    def _find_tangent(self, *operands: Array, **options: Any) -> Any:
        steps, inputs = self._split(operands)
        if name := self._record.tangent_kernel:
            named, dtype = {"step": steps[0], **self._named(inputs)}, options.pop("dtype")
            return _kernels.rows(SIGNATURES[name], named, {"out": dtype}, **options)
        point, steps = self._at(inputs, options, *steps)
        return [point.tangent(*steps).astype(options["dtype"])]

    def _find_curvature(self, grad: Array, *operands: Array, **options: Any) -> Arrays:
        further, inputs = self._split(operands)
        point, vectors = self._at(inputs, options, grad, *further)
        dtype = wide(options["dtype"], inputs[0].dtype)
        return [change.astype(dtype) for change in point.curvature(*vectors)]

    def _find_covariance(self, *operands: Array, **options: Any) -> Arrays:
        count, dtype = 2 * self._count, wide(options["dtype"])
        point, vectors = self._at(operands[count:], options, *operands[:count])
        inputs = list(point.inputs.values())
        if self._record.tangent_kernel:
            step, dx, _ = jnp.broadcast_arrays(*vectors, *inputs)
            return [point.covariance(step, dx).astype(dtype)]
        (steps, further), (reals, masks) = self._split(vectors), self._split(inputs)

        def tangent(*moved: Array) -> Any:
            return self._record(JAX, self._named([*moved, *masks]), point.options).tangent(*steps)

        reals, further = zip(*map(jnp.broadcast_arrays, reals, further), strict=True)
        further = tuple(dx.astype(x.dtype) for x, dx in zip(reals, further, strict=True))
        return [jax.jvp(tangent, reals, further)[1].astype(dtype)]

    def _with_own_inputs(self, grad: Array, *inputs: Array, wanted: Any, **_: Any) -> Arrays:
        """Each member of the batch has gradients of its own, even for an input that they share."""
        return with_whole_batch((grad, *inputs), (False, *wanted, False))

    # Forward mode. A `d` holds the step in each operand.

    def result_jvp(self, inputs: Arrays, d: Steps, results: Arrays, **options: Any) -> Any:
        change = self._tangent(*_or_zeros(d[: self._count], inputs), *inputs, **options)
        return *change, *[None] * (len(results) - 1)  # a sign does not change

    def _tangent_jvp(self, operands: Arrays, d: Steps, _: Any, **options: Any) -> Any:
        (steps, inputs), (dsteps, dinputs) = self._split(operands), self._split(d)
        further = dinputs[: self._count]
        changes: list[Array] = []
        if _any(dsteps):
            changes += self._tangent(*_or_zeros(dsteps, steps), *inputs, **options)
        if _any(further):
            changes += self._covariance(*steps, *_or_zeros(further, inputs), *inputs, **options)
        return [plus(*changes)]

    def _gradients_jvp(
        self, operands: Arrays, d: Steps, _: Any, wanted: Any, **options: Any
    ) -> Any:
        (grad, *inputs), (dgrad, *further), parts = operands, d[: 1 + self._count], []
        if dgrad is not None:
            parts.append(self._gradients(dgrad, *inputs, wanted=wanted, **options))
        if _any(further):
            changes = self._curvature(grad, *_or_zeros(further, inputs), *inputs, **options)
            parts.append(list(compress(map(summed_to, changes, inputs), wanted)))
        return [plus(*each) for each in zip(*parts, strict=True)]

    # Reverse mode. Each rule gives the cotangents of the vectors.

    def _tangent_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        steps, inputs = self._split(operands)
        wanted = tuple(isinstance(step, Linear) for step in steps)
        reals, masks = self._split(inputs)
        reals = [  # a batch of masks, or of steps such as a Jacobian's, has a gradient for each
            jnp.broadcast_to(x, jnp.broadcast_shapes(*(each.shape for each in (x, step, *masks))))
            for x, step in zip(reals, steps, strict=True)
        ]
        found = self._gradients(*cotangents, *reals, *masks, wanted=wanted, **options)
        return _spread(found, wanted)

    def _gradients_transpose(
        self, cotangents: Arrays, operands: Any, wanted: Any, **options: Any
    ) -> Any:
        inputs = operands[1:]
        return self._tangent(*_or_zeros(_spread(cotangents, wanted), inputs), *inputs, **options)

    def _curvature_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        grad, (further, inputs) = operands[0], self._split(operands[1:])
        if isinstance(grad, Linear):
            return self._covariance(*cotangents, *further, *inputs, **options)
        return None, *self._curvature(grad, *cotangents, *inputs, **options)

    def _covariance_transpose(self, cotangents: Arrays, operands: Any, **options: Any) -> Any:
        steps, rest = self._split(operands)
        further, inputs = self._split(rest)
        known = further if any(isinstance(step, Linear) for step in steps) else steps
        changes = self._curvature(*cotangents, *known, *inputs, **options)
        return *changes, *changes  # it is symmetric, and only the linear ones are used
