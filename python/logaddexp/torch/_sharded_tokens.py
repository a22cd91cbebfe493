"""The functions on tokens, for a DTensor whose vocabulary is cut.

Each rank summarises its part of each row. The ranks exchange those summaries and the chosen logits,
and merge them in float64. A row whose results are then too near a midpoint is summarised again, to
more digits. The backward pass takes the merged summary, and sends nothing.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import Function

from logaddexp import _indices
from logaddexp._calculus.tokens import Selective
from logaddexp.torch._row_operator import RowOperator
from logaddexp.torch._schemas import KL, KL_BACKWARD, SELECTIVE, SELECTIVE_BACKWARD, SUM
from logaddexp.torch._sharded import has_cut_rows

_IGNORED = _indices.IGNORE_INDEX
_ERROR = 2**-37  # relative, of a result from the summaries of a kernel for float32


class _Layout:
    """Of logits with the vocabulary last, and of the few numbers that each row has."""

    def __init__(self, x: Any) -> None:
        from torch.distributed.tensor import Replicate, Shard

        self.kind, self.mesh, self.shape = type(x), x.device_mesh, x.shape
        self.of_terms = [p if type(p) is Shard else Replicate() for p in x.placements]
        self.of_rows = [Replicate() if p.is_shard(x.ndim - 1) else p for p in self.of_terms]
        self.whole = [Replicate()] * self.mesh.ndim
        self.parts, self.first, length = 1, 0, x.shape[-1]
        for axis, placement in enumerate(self.of_terms):
            if placement.is_shard(x.ndim - 1):  # as torch.chunk cuts it
                count = self.mesh.size(axis)
                each = -(-length // count)
                start = min(each * self.mesh.get_local_rank(axis), length)
                self.parts, self.first = self.parts * count, self.first + start
                length = min(each, length - start)

    def placed(self, tensor: Any, placements: Any) -> Any:
        """A plain tensor is the same on every rank."""
        if tensor is None:
            return None
        if not hasattr(tensor, "placements"):
            tensor = self.kind.from_local(tensor, self.mesh, self.whole)
        return tensor.redistribute(self.mesh, placements)

    def local(self, tensor: Any, placements: Any) -> Any:
        return None if tensor is None else self.placed(tensor, placements).to_local()

    def spread(self, local: Any, placements: Any, length: int | None = None) -> Any:
        """A DTensor with that length along the last axis, or with the local one."""
        if local is None:
            return None
        shape = *self.shape[:-1], local.shape[-1] if length is None else length
        whole = torch.empty(shape, device="meta")
        return self.kind.from_local(
            local.contiguous(), self.mesh, placements, shape=whole.shape, stride=whole.stride()
        )

    def exchanged(self, own: Tensor) -> Any:
        """Every rank's numbers, as [..., numbers, ranks]."""
        both = self.spread(own, self.of_terms, self.parts * own.shape[-1])
        return self.local(both, self.of_rows).unflatten(-1, (self.parts, -1)).transpose(-1, -2)


def _gaps(x: Tensor, shift: Tensor, temperature: float) -> Tensor:
    gaps = (x - shift) / temperature
    gaps = torch.where(gaps.isinf(), (x / 2 - shift / 2) / temperature * 2, gaps)
    return torch.where(x == -math.inf, x, torch.where(x == shift, 0, gaps))


class _Sum(NamedTuple):
    """A row's sum of powers, as a summary has it; and the gap and the share of each rank's part."""

    shift: Tensor
    lead: Tensor
    rest: Tensor
    gaps: Tensor
    shares: Tensor

    def log(self) -> Tensor:
        return torch.log1p((self.lead - 1).clamp(min=0) + self.rest)

    def mean(self, of_parts: Tensor) -> Tensor:
        return torch.where(self.shares == 0, 0, self.shares * of_parts).sum(-1, True)


def _merged(shifts: Tensor, leads: Tensor, rests: Tensor, temperature: float) -> _Sum:
    shift = shifts.amax(-1, True)
    gaps, is_largest = _gaps(shifts, shift, temperature), shifts == shift
    sums = gaps.exp() * (leads + rests)
    lead = torch.where(is_largest, leads, 0).sum(-1, True)
    rest = torch.where(is_largest, rests, sums).sum(-1, True)
    return _Sum(shift, lead, rest, gaps, sums / (lead + rest).clamp(min=1))


def _rounded(value: Tensor, dtype: torch.dtype) -> Any:
    """Once, where a cast to 16 bits would go by way of float32."""
    return SUM(value, [], dtype, False)


def _attempt(
    layout: _Layout, x: Tensor, own: Tensor, is_read: Tensor, options: Any, dtype: torch.dtype
) -> tuple[Tensor, Tensor, Tensor]:
    """With the kernel for results of that type. `own` has the chosen logits of this part, or 0.

    Returns the log-probabilities and then any entropy, not rounded; the summary; the chosen logits.
    """
    _, temperature, _, want_entropy, _, _ = options
    first = torch.where(is_read, 0, _IGNORED)[..., : x.shape[-1]]
    summary = SELECTIVE(x, first, -1, temperature, _IGNORED, want_entropy, dtype, True)[2]
    parts = layout.exchanged(torch.cat([summary[..., :4], own], -1))
    shifts, leads, rests, means = parts[..., :4, :].unbind(-2)
    whole, chosen = _merged(shifts, leads, rests, temperature), parts[..., 4:, :].sum(-1)
    gaps, mean = _gaps(chosen, whole.shift, temperature), whole.mean(means + whole.gaps)
    out = gaps - whole.log()
    if options[4] != torch.float64:  # however small the logarithm is, it moves a gap off a midpoint
        out = torch.where((out == gaps) & (gaps < 0), gaps * (1 + 2**-52), out)
    results = torch.cat([out, whole.log() - mean], -1) if want_entropy else out
    return results, torch.cat([whole.shift, whole.lead, whole.rest, mean], -1), chosen


def _selective(layout: _Layout, x: Tensor, index: Any, options: Any) -> Any:
    """The results; and for the backward pass the summary, the local indices and the others' use."""
    _, _, ignore_index, _, dtype, fast = options
    index, length = layout.local(index, layout.of_rows), x.shape[-1]
    is_ignored, picks = index == ignore_index, index.shape[-1]
    is_bad = ~is_ignored & ((index < 0) | (index >= layout.shape[-1]))
    # The kernel refuses a bad index, or gives NaN where it cannot. The other indices are ignored.
    rows, bad = (
        x.new_zeros(()).expand(*x.shape[:-1], layout.shape[-1]),
        index.where(is_bad, ignore_index),
    )
    trivial = SELECTIVE(rows, bad, -1, 1.0, ignore_index, False, dtype, True)[0] if picks else 0
    own = index - layout.first
    is_own = ~is_ignored & (own >= 0) & (own < length)
    values = x.gather(-1, own.clamp(0, length - 1)) if length else torch.zeros_like(own)
    values = torch.where(is_own, values.double(), 0)

    is_read = ~is_ignored.all(-1, True) | (picks == 0)
    results, summary, chosen = _attempt(layout, x, values, is_read, options, dtype)
    if not fast and torch.float64 not in (x.dtype, dtype):
        # This reads only the few rows in doubt, and needs no branch that a compiler would refuse.
        least, most = [_rounded(results.abs() * (1 + e), dtype) for e in (-_ERROR, _ERROR)]
        is_read = is_read & (least < most).any(-1, True)
        finer = _attempt(layout, x, values, is_read, options, torch.float64)[0]
        results = torch.where(is_read, finer, results)
    out = torch.where(is_ignored | is_bad, trivial, results[..., :picks])
    is_elsewhere = (~is_ignored & ~is_own & (chosen != -math.inf)).double()
    saved = summary, torch.where(is_own, own, _IGNORED), torch.where(is_bad, math.nan, is_elsewhere)
    return _rounded(torch.cat([out, results[..., picks:]], -1), dtype), saved


def _selective_gradients(
    layout: _Layout, x: Tensor, _: Any, saved: Any, grads: Any, options: Any, wanted: Any
) -> Any:
    summary, own, counts = saved
    others = torch.where(counts == 0, 0, counts * (0 if grads[0] is None else grads[0]))
    summary = torch.cat([summary, others.sum(-1, True)], -1)
    return [SELECTIVE_BACKWARD(x, own, summary, *grads, -1, options[1], _IGNORED)]


def _kl(layout: _Layout, x: Tensor, q: Any, options: Any) -> Any:
    _, temperature, dtype = options
    summary = KL(x, layout.local(q, layout.of_terms), -1, temperature, dtype)[1]
    shifts, leads, rests, means, shifts_q, leads_q, rests_q, centred = layout.exchanged(
        summary
    ).unbind(-2)
    p = _merged(shifts, leads, rests, temperature)
    q = _merged(shifts_q, leads_q, rests_q, temperature)
    is_lost = (p.gaps > -math.inf) & ((means == math.inf) | (q.gaps == -math.inf))
    means, has_largest = means + (p.gaps - q.gaps), shifts == p.shift
    at_largest = torch.where(has_largest, means + centred, 0).sum(-1, True)
    centred = p.mean(torch.where(has_largest, centred, at_largest - means))
    mean = torch.where(is_lost.any(-1, True), math.inf, p.mean(means))
    mean = mean + 0 * (p.rest + q.rest)  # which keeps a NaN
    out = torch.where(p.shift == -math.inf, mean, mean + (q.log() - p.log())).clamp(min=0)
    summary = torch.cat([p.shift, p.lead, p.rest, mean, q.shift, q.lead, q.rest, centred], -1)
    return _rounded(out, dtype), (summary,)


def _kl_gradients(
    layout: _Layout, x: Tensor, q: Any, saved: Any, grads: Any, options: Any, wanted: Any
) -> Any:
    return KL_BACKWARD(x, layout.local(q, layout.of_terms), *saved, *grads, -1, options[1], *wanted)


class _Call(NamedTuple):
    results: Any  # _selective or _kl
    gradients: Any
    apart: Any  # gives each of the results, or of their cotangents
    backward: RowOperator  # for second derivatives
    layout: _Layout
    options: tuple[Any, ...]


class _Results(Function):
    """They lie side by side in one tensor. The compiler fails on one that is None or unused."""

    @staticmethod
    def forward(ctx: Any, call: _Call, x: Any, other: Any) -> Any:
        layout = call.layout
        results, saved = call.results(layout, layout.local(x, layout.of_terms), other, call.options)
        ctx.call = call
        ctx.save_for_backward(x, other, *saved)
        return layout.spread(results, layout.of_rows)

    @staticmethod
    def backward(ctx: Any, grad: Any) -> Any:
        x, other, *saved = ctx.saved_tensors
        grads = ctx.call.apart(grad)
        return None, *_Gradients.apply(ctx.call, saved, ctx.needs_input_grad[1:], x, other, *grads)


class _Gradients(Function):
    """Its own derivatives are the operator's, on whole rows."""

    @staticmethod
    def forward(
        ctx: Any, call: _Call, saved: Any, wanted: Any, x: Any, other: Any, *grads: Any
    ) -> Any:
        layout, ctx.call, ctx.wanted = call.layout, call, wanted
        ctx.save_for_backward(x, other, None, *grads)
        ctx.set_materialize_grads(False)
        own = [layout.local(grad, layout.of_rows) for grad in grads]
        x = layout.local(x, layout.of_terms)
        first, second = [*call.gradients(layout, x, other, saved, own, call.options, wanted), None][
            :2
        ]
        whole = layout.of_terms, layout.shape[-1]
        return layout.spread(first, *whole), layout.spread(second, *whole)

    @staticmethod
    def backward(ctx: Any, *given: Any) -> Any:
        layout = ctx.call.layout
        op, (_, temperature, third, *_) = ctx.call.backward, ctx.call.options
        options = -1, temperature, *(ctx.wanted if op is KL_BACKWARD else [third])
        needs = *ctx.needs_input_grad[3:5], False, *ctx.needs_input_grad[5:]
        # DTensor's own gather from rows that are cut can be used only once.
        tensors, steps = (
            [layout.placed(each, layout.of_rows) for each in group]
            for group in (ctx.saved_tensors, given[: len(op.outputs)])
        )
        changes = op.backward(tensors, options, needs, *steps)
        return None, None, None, *changes[:2], *changes[3:]


def _run(
    functions: tuple[Any, Any, Any, RowOperator], x: Any, other: Any, dim: int, *options: Any
) -> Any:
    x, other = x.movedim(dim, -1), other.movedim(dim, -1)
    layout = _Layout(x if has_cut_rows(x, [-1]) else other)
    call = _Call(*functions, layout, (-1, *options))
    results = call.apart(_Results.apply(call, x, other))
    # The compiler refuses two results that share memory.
    return [None if result is None else result.movedim(-1, dim).clone() for result in results]


def selective(x: Any, index: Any, dim: int, *options: Any) -> Any:
    """With the operator's arguments and results, but no summary."""

    def apart(results: Any) -> Any:
        return Selective.apart(results, -1, {"want_entropy": options[2]})

    functions = _selective, _selective_gradients, apart, SELECTIVE_BACKWARD
    return _run(functions, x, index, dim, *options)


def kl(*arguments: Any) -> Any:
    """Likewise."""
    return _run((_kl, _kl_gradients, lambda result: [result], KL_BACKWARD), *arguments)
