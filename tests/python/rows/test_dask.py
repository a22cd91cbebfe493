"""Sums and scans of Dask arrays."""

import math
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
from ml_dtypes import bfloat16
from mpmath import mp
from numpy.testing import assert_array_equal

from logaddexp import logcumsumexp, logsumexp

RANDOM = np.random.default_rng(0)
VALUES = (3 * RANDOM.standard_normal((7, 45))).astype(np.float32)
VALUES[0, :20] = VALUES[1] = -np.inf
VALUES[2, 5], VALUES[3, 30] = np.inf, np.nan
WEIGHTS = RANDOM.integers(-1, 3, 45).astype(np.float32)


def refuse(*_, **__):
    raise AssertionError("the call was not lazy")


def check(function, values, chunks, **options):
    with dask.config.set(scheduler=refuse):
        lazy = function(da.from_array(values, chunks), **options)
    expected = function(values, **options)
    for ours, whole in zip(
        *(r if type(r) is tuple else [r] for r in (lazy, expected)), strict=True
    ):
        assert (ours.shape, ours.dtype) == (whole.shape, whole.dtype)
        assert_array_equal(
            ours.compute(scheduler="sync").astype(float), whole.astype(float), strict=True
        )


@pytest.mark.parametrize("chunks", [(3, 4), (7, 45), ((2, 0, 5), (44, 1))])
@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("dtype", [np.float16, bfloat16, np.float32])
def test_the_split_changes_no_bit(dtype, chunks, axis):
    values = VALUES.astype(dtype)
    check(logsumexp, values, chunks, axis=axis)
    check(logsumexp, values, chunks, axis=axis, where=WEIGHTS > 0, keepdims=True)
    check(logsumexp, values, chunks, axis=axis, b=WEIGHTS, return_sign=True, dtype=np.float32)
    check(logsumexp, values, chunks, axis=axis, b=-2)
    for reverse in (False, True):
        check(logcumsumexp, values, chunks, axis=axis, reverse=reverse)


def test_weights_cancel_beside_a_mask():
    check(logsumexp, np.full(3, -1e30, np.float32), 1, b=np.float32([3, -1, -1]), return_sign=True)


def test_a_sum_takes_unknown_chunk_sizes():
    whole = VALUES[4]
    lazy = da.from_array(whole, 10)
    lazy, whole = lazy[lazy > 1], whole[whole > 1]
    for options in (lambda x: {"b": 2.0}, lambda x: {"where": x < 4}, lambda x: {"b": x}):
        assert logsumexp(lazy, **options(lazy)).compute() == logsumexp(whole, **options(whole))


@pytest.mark.parametrize("offset", [0, 300])
def test_partial_sums_keep_the_documented_bound(offset):
    """Normalised rows are the worst case. A float64 result shows the error before it is rounded."""
    chunks, logits = 40, RANDOM.standard_normal(400)
    values = (logits - math.log(np.exp(logits).sum()) + offset).astype(np.float32)
    exact = mp.log(mp.fsum(mp.exp(float(v)) for v in values))
    lazy = da.from_array(values, len(values) // chunks)
    for result in (logsumexp(lazy, dtype=float), logcumsumexp(lazy, dtype=float)[-1]):
        assert abs(float(result) - exact) <= 2**-53 * (chunks + 1) * (abs(exact) + math.log(chunks))


def test_unfit_arguments_are_refused_at_once():
    lazy = da.zeros(4)
    for function in (logsumexp, logcumsumexp):
        with pytest.raises(TypeError, match="lazy result"):
            function(lazy, out=np.zeros(4))
        with pytest.raises(np.exceptions.AxisError):
            function(lazy, 1)


def test_two_workers_never_hold_the_whole_array():
    distributed = pytest.importorskip("distributed")
    size = 1 << 27  # 512 MiB
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):

        def ends(count):
            zeros = da.ones(count, chunks=1 << 20, dtype=np.float32).map_blocks(np.log)
            return logsumexp(zeros).compute(), logcumsumexp(zeros[::-1]).max().compute()

        def peaks():
            return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) >> 10

        ends(1 << 22)
        before = client.run(peaks)
        assert ends(size) == (np.float32(math.log(size)),) * 2
        assert len(before) == 2
        assert max(peak - before[worker] for worker, peak in client.run(peaks).items()) < 64

        held = da.zeros(9, chunks=2, dtype=np.float32).persist()  # cannot be computed anew
        assert logcumsumexp(held).compute().tolist() == [
            np.float32(math.log(n + 1)) for n in range(9)
        ]
