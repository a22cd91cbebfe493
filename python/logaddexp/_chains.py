"""Hidden Markov models, linear-chain CRFs and CTC on arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from logaddexp import _chain_operands, _native
from logaddexp._arguments import DType, floating, has_kernel, readable, result_type
from logaddexp._containers import filled, labels_of, read

Floats = NDArray[np.floating[Any]]


def _check_labels(scores: dict[str, Any]) -> None:
    """States are paired by position, so labels that call for another pairing are refused."""
    axes = [
        (name, labels)
        for name, each in scores.items()
        for labels in labels_of(each)[-2 if name == "transitions" else -1 :]
    ]
    for i, (name, ours) in enumerate(axes):
        for other, theirs in axes[:i]:
            if not ours.equals(theirs) and len(ours) == len(theirs) and ours.isin(theirs).all():
                raise ValueError(
                    f"{name} has the states of {other} in another order; align them first"
                )


def _common_type(types: set[DType]) -> DType:
    """NumPy cannot promote bfloat16 with float16."""
    wide = [each for each in types if each.itemsize > 2]
    return types.pop() if len(types) == 1 else np.result_type(np.float32, *wide)


def _run(name: str, given: tuple[Any, ...], lengths: Any, dtype: Any, *outputs: str) -> list[Any]:
    scores = dict(zip(_chain_operands.SCORES, given, strict=True))
    scores = {
        n: each for n, each in scores.items() if each is not None or n not in ("start", "end")
    }
    parts = {n: read(each) for n, each in scores.items()}
    types = {n: floating(n, values.dtype, scores[n]) for n, (values, _) in parts.items()}
    strong = {own for n, own in types.items() if type(scores[n]) not in (int, float)}
    chosen = result_type(_common_type(strong), dtype, None)
    if not has_kernel(chosen):
        raise TypeError(f"the kernels take float16, bfloat16, float32 and float64, not {chosen}")
    if any(own.kind == "c" for own in types.values()):
        raise TypeError("the scores of a chain must be real")
    inputs = {
        n: filled(readable(values, types[n] if has_kernel(types[n]) else np.dtype(float)), kept)
        for n, (values, kept) in parts.items()
    }
    if lengths is not None:
        inputs["lengths"] = _chain_operands.read_lengths(lengths)
    _chain_operands.check_shapes(inputs)
    _check_labels(scores)
    if lengths is not None:
        if inputs["lengths"].dtype.kind == "u":  # a cast could change them
            _chain_operands.check_lengths(inputs["lengths"], inputs["emissions"].shape[-2])
        inputs["lengths"] = np.require(inputs["lengths"], np.int64, "A")
    results = [
        np.empty(_chain_operands.output_shape(n, inputs), np.int64 if n == "path" else chosen)
        for n in outputs
    ]
    _native.run(_native.ROW_OPERATIONS[name], (*map(inputs.get, _chain_operands.INPUTS), *results))
    return [each[()] for each in results]


def chain_logsumexp(
    emissions: ArrayLike,
    transitions: ArrayLike,
    *,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
) -> Floats:
    """The logarithm of the sum of e**score over all paths: an HMM's log-likelihood.

    A path takes one state at each step. Its score is the sum of its start, emissions, transitions
    and end. No score needs to be normalised. A score of -inf, or a masked one, rules a path out.

    Args:
        emissions: [..., steps, states]. The leading axes are the batch.
        transitions: [..., i, j] scores a move from i to j. It broadcasts to
            [..., steps - 1, states, states], so a matrix for each sequence has an axis of 1 there.
        start: The scores of the first state. It broadcasts to [..., states], and is 0 by default.
        end: The scores of the last state, likewise.
        lengths: Integers from 1 to `steps`, which broadcast to the batch. Later steps are not read.
        dtype: The result's type. The arithmetic is always in float64.

    Returns:
        A total for each sequence. It is -inf if no path is possible.

    >>> moves = np.log([[0.9, 0.1], [0.2, 0.8]])
    >>> likelihoods = np.log([[0.5, 0.1], [0.4, 0.3], [0.1, 0.7]])
    >>> chain_logsumexp(likelihoods, moves, start=np.log([0.5, 0.5])).round(4)
    np.float64(-3.6363)
    """
    scores = emissions, transitions, start, end
    total: Floats = _run("chain_logsumexp", scores, lengths, dtype, "out")[0]
    return total


def chain_marginals(
    emissions: ArrayLike,
    transitions: ArrayLike,
    *,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
) -> tuple[Floats, Floats, Floats]:
    """The forward-backward algorithm: the total, the states' probabilities and the moves' counts.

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

    >>> total, marginals, counts = chain_marginals(np.zeros((2, 2)), [[0, 0], [-np.inf, 0]])
    >>> marginals.round(3)
    array([[0.667, 0.333],
           [0.333, 0.667]])
    """
    scores, outputs = (emissions, transitions, start, end), ("out", "marginals", "counts")
    total, marginals, counts = _run("chain_marginals", scores, lengths, dtype, *outputs)
    return total, marginals, counts


def chain_viterbi(
    emissions: ArrayLike,
    transitions: ArrayLike,
    *,
    start: ArrayLike | None = None,
    end: ArrayLike | None = None,
    lengths: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
) -> tuple[Floats, NDArray[np.int64]]:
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
        The score, and the states as [..., steps]. They are -1 past a length, and if no path is
        possible.

    >>> chain_viterbi([[2.0, 0], [0, 1], [0, 3]], [[0, -1], [-1, 0]])
    (np.float64(5.0), array([0, 1, 1]))
    """
    scores = emissions, transitions, start, end
    score, path = _run("chain_viterbi", scores, lengths, dtype, "out", "path")
    return score, path
