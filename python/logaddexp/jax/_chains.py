"""The functions on chains: from the caller's arguments to a primitive."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from logaddexp import _chain_operands
from logaddexp._arguments import has_kernel
from logaddexp._chain_operands import INPUTS, OWN_RANK, SCORES
from logaddexp.jax._chain_rules import padded, plain
from logaddexp.jax._operands import array, floating, is_at_hand, result_type
from logaddexp.jax._primitives import CHAIN, CHAIN_MARGINALS, CHAIN_VITERBI
from logaddexp.jax._sharding import call_whole
from logaddexp.jax._times import wide


def _checked(*given: Any) -> dict[str, Array]:
    """Those that are there, by name."""
    named = dict(zip(INPUTS, given, strict=True))
    inputs = {n: array(n, x) for n, x in named.items() if x is not None or n in INPUTS[:2]}
    _chain_operands.check_shapes(inputs)
    if "lengths" in inputs:
        dtype, steps = inputs["lengths"].dtype, inputs["emissions"].shape[-2]
        _chain_operands.check_integers(dtype.kind in "iu" or inputs["lengths"].size == 0, dtype)
        if is_at_hand(named["lengths"]) and isinstance(steps, int):  # before JAX narrows them
            _chain_operands.check_lengths(np.asarray(named["lengths"]), steps)
    return inputs


def _operands(inputs: dict[str, Array], dtype: Any) -> tuple[list[Array], Any]:
    """All five, as the primitives take them; and the result's type."""
    scores = [inputs[name] for name in SCORES if name in inputs]
    exact = wide(floating(*scores))  # which refuses complex numbers
    *batch, steps, _ = inputs["emissions"].shape
    whole = {name: inputs.get(name, jnp.zeros((), exact)) for name in SCORES}
    whole = {name: x.astype(x.dtype if has_kernel(x.dtype) else exact) for name, x in whole.items()}
    whole["lengths"] = inputs["lengths"] if "lengths" in inputs else jnp.asarray(steps)
    return [
        padded(name, jax.lax.broadcast_to_rank(x, len(batch) + OWN_RANK[name]))
        for name, x in whole.items()
    ], result_type(dtype, *scores)


_jit = partial(jax.jit, inline=True, static_argnums=1)


@_jit
def _total(inputs: dict[str, Array], dtype: Any) -> Array:
    operands, dtype = _operands(inputs, dtype)
    model = operands[0].sum((-3, -2), keepdims=True)
    return plain("out", call_whole(CHAIN, model, *operands, dtype=dtype)[0])


@_jit
def _marginals(inputs: dict[str, Array], dtype: Any) -> tuple[Array, Array, Array]:
    operands, dtype = _operands(inputs, dtype)
    total, marginals, counts = call_whole(
        CHAIN_MARGINALS, jnp.zeros(()), *operands, types=(dtype,) * 3
    )
    counts = counts.reshape(inputs["transitions"].shape)
    return plain("out", total), plain("marginals", marginals), counts


@_jit
def _viterbi(inputs: dict[str, Array], dtype: Any) -> tuple[Array, Array]:
    operands, dtype = _operands(inputs, dtype)
    types = dtype, jax.dtypes.canonicalize_dtype(jnp.int64)
    score, path = call_whole(CHAIN_VITERBI, jnp.zeros(()), *operands, types=types)
    return plain("out", score), plain("path", path)


def chain_logsumexp(
    emissions: ArrayLike,
    transitions: ArrayLike,
    *,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
) -> Array:
    """The logarithm of the sum of e**score over all paths: a CRF's log-partition function.

    A path takes one state at each step. Its score is the sum of its start, emissions, transitions
    and end. No score needs to be normalised. A score of -inf rules a path out, and has no gradient.

    Args:
        emissions: [..., steps, states]. The leading axes are the batch.
        transitions: [..., i, j] scores a move from i to j. It broadcasts to
            [..., steps - 1, states, states], so a matrix for each sequence has an axis of 1 there.
        start: The scores of the first state. It broadcasts to [..., states], and is 0 by default.
        end: The scores of the last state, likewise.
        lengths: Integers from 1 to `steps`, which broadcast to the batch. Later steps are not read.
        dtype: The result's type. The arithmetic is always in float64.

    Returns:
        A total for each sequence. If no path is possible it is -inf, with gradients of 0.

    >>> chain_logsumexp(jnp.zeros((2, 3, 2)), jnp.zeros((2, 2)), lengths=jnp.array([3, 1]))
    Array([2.0794415, 0.6931472], dtype=float32)
    """
    total: Array = _total(_checked(emissions, transitions, start, end, lengths), dtype)
    return total


def chain_marginals(
    emissions: ArrayLike,
    transitions: ArrayLike,
    *,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
) -> tuple[Array, Array, Array]:
    """The forward-backward algorithm: the total, the states' probabilities and the moves' counts.

    JAX treats the results as constants. For marginals with derivatives, take the gradient of
    `chain_logsumexp`.

    Args:
        emissions: [..., steps, states]. The leading axes are the batch.
        transitions: [..., i, j] scores a move from i to j. It broadcasts to
            [..., steps - 1, states, states].
        start: The scores of the first state. It broadcasts to [..., states], and is 0 by default.
        end: The scores of the last state, likewise.
        lengths: Integers from 1 to `steps`, which broadcast to the batch. Later steps are not read.
        dtype: The results' type. The arithmetic is always in float64.

    Returns:
        The result of `chain_logsumexp`; each state's probability at each step, in the shape of
        `emissions`; and the expected number of each move, summed to the shape of `transitions`.
        Probabilities are 0 past a length, and if no path is possible.

    >>> chain_marginals(jnp.zeros((2, 2)), jnp.array([[0, 0], [-jnp.inf, 0]]))[1]
    Array([[0.6666667 , 0.33333334],
           [0.33333334, 0.6666667 ]], dtype=float32)
    """
    total, marginals, counts = _marginals(
        _checked(emissions, transitions, start, end, lengths), dtype
    )
    return total, marginals, counts


def chain_viterbi(
    emissions: ArrayLike,
    transitions: ArrayLike,
    *,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
) -> tuple[Array, Array]:
    """The path with the highest score. Ties go to the lowest state, from the last step backwards.

    Args:
        emissions: [..., steps, states]. The leading axes are the batch.
        transitions: [..., i, j] scores a move from i to j. It broadcasts to
            [..., steps - 1, states, states].
        start: The scores of the first state. It broadcasts to [..., states], and is 0 by default.
        end: The scores of the last state, likewise.
        lengths: Integers from 1 to `steps`, which broadcast to the batch. Later steps are not read.
        dtype: The score's type. The arithmetic is always in float64.

    Returns:
        The score, which JAX treats as a constant, and the states as [..., steps]. They are -1 past
        a length, and if no path is possible.

    >>> chain_viterbi(jnp.array([[2.0, 0], [0, 1], [0, 3]]), jnp.eye(2) - 1)
    (Array(5., dtype=float32), Array([0, 1, 1], dtype=int32))
    """
    score, path = _viterbi(_checked(emissions, transitions, start, end, lengths), dtype)
    return score, path
