"""The functions on chains: from the caller's arguments to an operator."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling
from torch.overrides import handle_torch_function, has_torch_function_variadic

from logaddexp import _chain_operands
from logaddexp.torch import _call, _operands
from logaddexp.torch._options import asked_for, autocast
from logaddexp.torch._row_operator import RowOperator
from logaddexp.torch._schemas import CHAIN, CHAIN_MARGINALS, CHAIN_VITERBI

Lengths = Tensor | Sequence[int] | int | None


def _scores(name: str, given: Any, emissions: Tensor) -> tuple[Tensor, torch.dtype | None]:
    """As the kernels can read them, and their type if it is a floating one."""
    if not isinstance(given, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(given).__name__}")
    _, dtype, _ = _operands.claims(name, given)
    if given.device != emissions.device:
        raise RuntimeError(f"emissions is on {emissions.device}, but {name} is on {given.device}")
    return given if dtype else given.double(), dtype


def _lengths(given: Any, device: torch.device) -> Tensor:
    """In int64. As for PyTorch's own functions on sequences, they may be on the CPU."""
    if not (isinstance(given, (Tensor, list, tuple, int, torch.SymInt)) or is_dynamo_compiling()):
        given = torch.from_numpy(_chain_operands.read_lengths(given).astype("int64"))
    is_empty_list = isinstance(given, (list, tuple)) and not given
    lengths = given if isinstance(given, Tensor) else torch.tensor(given, device=device)
    _operands.check_dense("lengths", lengths)
    dtype = lengths.dtype
    is_integer = not (dtype.is_floating_point or dtype.is_complex or dtype == torch.bool)
    _chain_operands.check_integers(is_integer or is_empty_list, dtype)
    return lengths.to(device, torch.int64)


def _run(
    function: Callable[..., Any],
    operator: RowOperator,
    emissions: Any,
    transitions: Any,
    start: Any,
    end: Any,
    lengths: Any,
    dtype: torch.dtype | None,
) -> Any:
    given = emissions, transitions, start, end, lengths
    if has_torch_function_variadic(*given) and (others := _call.takers(*given)):
        options = {"start": start, "end": end, "lengths": lengths, "dtype": dtype}
        return handle_torch_function(function, others, emissions, transitions, **options)
    inputs: dict[str, Any] = {}
    natural = None
    for name, each in zip(_chain_operands.SCORES, given, strict=False):
        if each is None and name in ("start", "end"):
            continue
        scores, own = _scores(name, each, emissions)
        inputs[name] = scores if operator is CHAIN else scores.detach()
        if own is not None and own != natural:
            natural = torch.promote_types(natural or own, own)
    _operands.check_device(emissions.device)
    inputs["lengths"] = None if lengths is None else _lengths(lengths, emissions.device)
    _chain_operands.check_shapes(inputs, RuntimeError)
    zero = inputs["emissions"].new_zeros(()) if start is None or end is None else None
    chosen = asked_for(dtype, None) or autocast(emissions, natural or torch.get_default_dtype())
    return operator(*[inputs.get(name, zero) for name in _chain_operands.INPUTS], chosen)


def chain_logsumexp(
    emissions: Tensor,
    transitions: Tensor,
    *,
    start: Tensor | None = None,
    end: Tensor | None = None,
    lengths: Lengths = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """The logarithm of the sum of e**score over all paths: a CRF's log-partition function.

    A path takes one state at each step. Its score is the sum of its start, emissions, transitions
    and end. No score needs to be normalised. A score of -inf rules a path out, and has no gradient.

    Args:
        emissions: [..., steps, states]. The leading dimensions are the batch.
        transitions: [..., i, j] scores a move from i to j. It broadcasts to
            [..., steps - 1, states, states], so a matrix for each sequence has a size of 1 there.
        start: The scores of the first state. It broadcasts to [..., states], and is 0 by default.
        end: The scores of the last state, likewise.
        lengths: Integers from 1 to `steps`, which broadcast to the batch. Later steps are not read.
        dtype: The result's type. The arithmetic is always in float64.

    Returns:
        A total for each sequence. If no path is possible it is -inf, with gradients of 0.

    >>> chain_logsumexp(torch.zeros(2, 3, 2), torch.zeros(2, 2), lengths=[3, 1]).exp()
    tensor([8., 2.])
    """
    total: Tensor = _run(chain_logsumexp, CHAIN, emissions, transitions, start, end, lengths, dtype)
    return total


def chain_marginals(
    emissions: Tensor,
    transitions: Tensor,
    *,
    start: Tensor | None = None,
    end: Tensor | None = None,
    lengths: Lengths = None,
    dtype: torch.dtype | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The forward-backward algorithm: the total, the states' probabilities and the moves' counts.

    The results are detached. For marginals with derivatives, take the gradient of
    `chain_logsumexp` with `create_graph=True`.

    Args:
        emissions: [..., steps, states]. The leading dimensions are the batch.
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

    >>> chain_marginals(torch.zeros(2, 2), torch.tensor([[0, 0], [-torch.inf, 0]]))[1]
    tensor([[0.6667, 0.3333],
            [0.3333, 0.6667]])
    """
    total, marginals, counts = _run(
        chain_marginals, CHAIN_MARGINALS, emissions, transitions, start, end, lengths, dtype
    )
    return total, marginals, counts


def chain_viterbi(
    emissions: Tensor,
    transitions: Tensor,
    *,
    start: Tensor | None = None,
    end: Tensor | None = None,
    lengths: Lengths = None,
    dtype: torch.dtype | None = None,
) -> tuple[Tensor, Tensor]:
    """The path with the highest score. Ties go to the lowest state, from the last step backwards.

    Args:
        emissions: [..., steps, states]. The leading dimensions are the batch.
        transitions: [..., i, j] scores a move from i to j. It broadcasts to
            [..., steps - 1, states, states].
        start: The scores of the first state. It broadcasts to [..., states], and is 0 by default.
        end: The scores of the last state, likewise.
        lengths: Integers from 1 to `steps`, which broadcast to the batch. Later steps are not read.
        dtype: The score's type. The arithmetic is always in float64.

    Returns:
        The score, detached, and the states as int64 [..., steps]. They are -1 past a length, and
        if no path is possible.

    >>> chain_viterbi(torch.tensor([[2.0, 0], [0, 1], [0, 3]]), torch.eye(2) - 1)
    (tensor(5.), tensor([0, 1, 1]))
    """
    score, path = _run(
        chain_viterbi, CHAIN_VITERBI, emissions, transitions, start, end, lengths, dtype
    )
    return score, path
