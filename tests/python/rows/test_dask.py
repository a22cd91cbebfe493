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
from reference import rounded_sum, ulp

from logaddexp import _partial, fast, logaddexp, logcumsumexp, logmatmulexp, logsumexp

RANDOM = np.random.default_rng(0)
VALUES = (3 * RANDOM.standard_normal((7, 45))).astype(np.float32)
VALUES[0, :20] = VALUES[1] = -np.inf
VALUES[2, 5], VALUES[3, 30] = np.inf, np.nan
WEIGHTS = RANDOM.integers(-1, 3, 45).astype(np.float32)


@pytest.fixture(autouse=True)
def condense_small_parts_too(monkeypatch):
    """Or only large arrays would have a partial sum that is rounded."""
    monkeypatch.setattr(_partial, "_SMALL_PART", 0)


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
        computed = ours.compute(scheduler="sync")
        assert_array_equal(computed.astype(complex), whole.astype(complex), strict=True)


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


def test_unknown_chunk_sizes():
    whole = VALUES[4]
    lazy = da.from_array(whole, 10)
    lazy, whole = lazy[lazy > 1], whole[whole > 1]
    for options in (lambda x: {"b": 2.0}, lambda x: {"where": x < 4}, lambda x: {"b": x}):
        assert logsumexp(lazy, **options(lazy)).compute() == logsumexp(whole, **options(whole))
    assert_array_equal(logcumsumexp(lazy).compute(), logcumsumexp(whole))


@pytest.mark.parametrize("offset", [0, 300, -1e9])
def test_partial_sums_keep_the_documented_bound(offset):
    """Normalised rows are the worst case."""
    chunks, logits = 40, RANDOM.standard_normal(400)
    values = logits - math.log(np.exp(logits).sum()) + offset
    exact = mp.log(mp.fsum(mp.exp(v) for v in values))
    lazy = da.from_array(values, len(values) // chunks)
    half = ulp(exact, float) / 2
    assert abs(float(logsumexp(lazy)) - exact) <= half + 2**-80
    assert abs(float(logcumsumexp(lazy)[-1]) - exact) <= half + 2**-80 * (1 + exact**2)


@pytest.mark.parametrize("chunks", [1, 2, 5])
@pytest.mark.parametrize("gap", [-40, -700, -1e4])
def test_a_small_rest_keeps_its_digits(gap, chunks):
    values = np.append(gap + np.arange(11) / -3, 0.0)[[0, 1, 2, 3, 11, *range(4, 11)]]
    lazy, exact = da.from_array(values, chunks), rounded_sum(values, float)
    assert logsumexp(lazy).compute() == exact
    assert logcumsumexp(lazy)[-1].compute() == exact


@pytest.mark.parametrize("padding", [0, 9])
@pytest.mark.parametrize(
    ("values", "weights", "expected"),
    [
        ([0, 0, 0], [1, 2, -3], (-math.inf, 0)),
        ([0, 0, -50, 0], [1, 2, 1, -3], (-50, 1)),
        ([0, -1, 0, -1, 7, 7], [1, 1, -1, -1, 0.1, -0.1], (-math.inf, 0)),
        ([1e300, 1e300, 1e300], [2, -3, 1], (-math.inf, 0)),
        ([0, 0, 0], [2**62 + 1, -(2**62), -2], (0, -1)),
        ([0, 0, 0], [1e308, 1e308, 1e308], (float(mp.log(3 * mp.mpf(1e308))), 1)),
        ([0, math.inf, 0], [1, -1, 1], (math.inf, -1)),
    ],
)
def test_weights_cancel_across_chunks(values, weights, expected, padding):
    """Each chunk has one of the terms."""
    a = np.pad(np.array(values, float)[:, None], [(0, 0), (0, padding)], constant_values=-np.inf)
    lazy = logsumexp(da.from_array(a, (1, -1)), b=np.array(weights)[:, None], return_sign=True)
    assert dask.compute(*lazy) == expected


def test_weights_of_any_size():
    a = RANDOM.standard_normal((32, 2000))
    b = RANDOM.standard_normal(a.shape) * 10.0 ** RANDOM.integers(-300, 300, a.shape)
    check(logsumexp, a, (11, -1), axis=0, b=b, return_sign=True)
    check(logsumexp, np.full_like(a, -1e300), (11, -1), axis=0, b=b, return_sign=True)


def test_terms_cancel_in_any_order():
    values = RANDOM.standard_normal(5000)
    order = RANDOM.permutation(10_000)
    a, b = np.tile(values, 2)[order], np.repeat([1.0, -1.0], 5000)[order]
    assert logsumexp(da.from_array(a, 700), b=b).compute() == -math.inf


def cancelling_rows(dtype):
    """One row hardly cancels. The others do by about 40, 70, 140 and 1,000 bits, and wholly."""
    values = RANDOM.standard_normal((6, 20))
    left = np.array([[3], [-25], [-45], [-100], [-700], [-np.inf]])
    order = RANDOM.permutation(41)
    weights = np.append(np.repeat([1.0, -1.0], 20), -3)
    return np.hstack([values, values, left])[:, order].astype(dtype), weights[order].astype(dtype)


@pytest.mark.parametrize("lazy_weights", [False, True])
@pytest.mark.parametrize("chunks", [(6, 9), (2, 14)])
def test_what_cancelling_leaves_is_correctly_rounded(dtype, chunks, lazy_weights):
    a, b = cancelling_rows(dtype)
    with mp.workprec(1200):
        expected = [rounded_sum(row, dtype, b) for row in a[:-1]] + [-math.inf]
    lazy, b = da.from_array(a, chunks), da.from_array(b, 7) if lazy_weights else b
    results, signs, unsigned = dask.compute(
        *logsumexp(lazy, 1, b, return_sign=True), logsumexp(lazy.T, 0, -b[:, None])
    )
    assert results.tolist() == unsigned.tolist() == expected
    assert signs.tolist() == [-1] * 5 + [0]


def test_a_finite_difference_cancels_across_chunks():
    a, b = np.repeat([0, 1e-20, 2e-20], 5), np.repeat([1, -2, 1], 5)
    assert logsumexp(da.from_array(a, 5), b=b).compute() == rounded_sum(a, float, b)


@pytest.mark.parametrize(("last", "passes"), [(1.0, 1), (-100.0, 2)])
def test_only_a_sum_that_cancels_computes_its_input_again(last, passes):
    a, b, seen = np.array([0, 1, 2, 3, 4] * 2 + [last]), np.repeat([1, -1, 1], [5, 5, 1]), []
    lazy = da.from_array(a, 5).map_blocks(lambda x: seen.append(x) or x, meta=a[:0])
    assert logsumexp(lazy, b=b).compute() == last
    assert len(seen) == 3 * passes


def test_small_arrays_and_short_rows_are_exact(monkeypatch):
    monkeypatch.undo()
    a, b = np.tile([0.0, -1, -800, 0, -1], 9), np.tile([1, 1, 1 / 8, -1, -1], 9)
    assert logsumexp(da.from_array(a, 7), b=b).compute() == rounded_sum([-800], float, [9 / 8])
    a = np.tile([[0.0], [0], [-800], [0]], 5000)
    lazy = logsumexp(da.from_array(a, (1, -1)), 0, b=[[1], [2], [1], [-3]])
    assert (lazy.compute() == -800).all()


@pytest.mark.parametrize("chunks", [(3, 20), (7, 45)])
def test_masked_chunks(chunks):
    masked = np.ma.masked_invalid(VALUES)
    weights = np.ma.array(np.where(WEIGHTS == 0, np.nan, WEIGHTS), mask=WEIGHTS == 0)
    plain, lazy = masked.filled(-np.inf), da.ma.masked_invalid(da.from_array(VALUES, chunks))
    where = np.ma.array(np.ones(45, bool), mask=WEIGHTS < 0)
    for ours, expected in [
        (logsumexp(lazy, 1), logsumexp(plain, 1)),
        (logsumexp(lazy, 1, weights, where=where), logsumexp(plain, 1, WEIGHTS.clip(0))),
        (logsumexp(masked, 1, da.from_array(weights, 9)), logsumexp(plain, 1, WEIGHTS)),
        (logcumsumexp(lazy, 1, reverse=True), logcumsumexp(plain, 1, reverse=True)),
        (logmatmulexp(lazy, lazy.T), logmatmulexp(plain, plain.T)),
    ]:
        assert_array_equal(dask.compute(ours)[0], expected, strict=True)


@pytest.mark.parametrize("dtype", [np.complex64, np.longdouble, ">f4", np.int8])
def test_other_types(dtype):
    values = np.arange(24).reshape(4, 6).astype(dtype)
    check(logsumexp, values, (3, 4), axis=1, b=1e-50)
    check(logsumexp, values, (3, 4), axis=0, b=[1, -1, 1, 1, 1, 1], return_sign=True)
    check(logcumsumexp, values, (3, 4), axis=1, reverse=True)


def test_a_scan_computes_each_chunk_once():
    seen = {}

    def noise(block, block_id):
        assert block_id not in seen
        seen[block_id] = np.random.default_rng().normal(0, 9, block.shape).astype("f")
        return seen[block_id]

    lazy = da.zeros(80, chunks=10).map_blocks(noise, meta=np.empty(0, "f"))
    result = logcumsumexp(lazy).compute()
    assert_array_equal(result, logcumsumexp(np.concatenate([seen[i,] for i in range(8)])))


def test_chained_scans_add_a_few_tasks_each():
    lazy = da.zeros(8, chunks=2)
    for _ in range(12):
        lazy = logcumsumexp(lazy)
    assert len(lazy.__dask_graph__()) <= 150


@pytest.mark.parametrize("function", [logsumexp, logcumsumexp])
def test_annotations_are_kept(function):
    with dask.annotate(retries=3):
        lazy = da.zeros(8, chunks=2) + 1
    layers = function(lazy).dask.layers
    makers = [layer for name, layer in layers.items() if name.startswith("add")]
    assert [layer.annotations for layer in makers] == [{"retries": 3}]
    assert sum(len(layer) for layer in layers.values()) < 25  # and there is no copy of them


def test_outer_is_our_function(op, ufunc):
    x, y = np.float32([[0, 1], [2, 3]]), np.float32([-20, -1e-3, -np.inf])
    for lazy in (ufunc.outer(da.from_array(x, 1), y), ufunc.outer(x, da.from_array(y, 2))):
        assert_array_equal(lazy.compute(), ufunc.outer(x, y), strict=True)
    # A pair that sums to nearly 1, which NumPy's own functions get wrong.
    x, y = np.float32([-0.25 * op.sign]), np.float32([-1.5 if op.ln_base == 1 else -2.65])
    op.check(x[0], y[0], ufunc.outer(da.from_array(x), da.from_array(y)).compute().item(), "f")


def test_ufuncs_of_one_name_have_their_own_tasks():
    lazy = da.zeros(4)
    assert len({f(lazy, 1).name for f in (logaddexp, fast.logaddexp, np.logaddexp)}) == 3


def test_unfit_arguments_are_refused_at_once():
    lazy = da.zeros(4)
    for function in (logsumexp, logcumsumexp):
        with pytest.raises(TypeError, match="lazy result"):
            function(lazy, out=np.zeros(4))
        with pytest.raises(np.exceptions.AxisError):
            function(lazy, 1)
        with pytest.raises(TypeError, match="axis must be an integer"):
            function(lazy, 0.0)
    with pytest.raises(ValueError, match="where has shape"):
        logsumexp(lazy, where=da.ones((2, 4), dtype=bool))
    with pytest.raises(ValueError, match="b has shape"):
        logsumexp(lazy, b=[1, 2])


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
        assert max(peak - before[worker] for worker, peak in client.run(peaks).items()) < 128

        held = da.zeros(9, chunks=2, dtype=np.float32).persist()
        assert logcumsumexp(held).compute().tolist() == [
            np.float32(math.log(n + 1)) for n in range(9)
        ]

        values = np.random.default_rng(0).standard_normal(10_000)
        held = da.from_array(np.concatenate([values, values, [-200]]), 7000).persist()
        signs = da.from_array(np.repeat([1.0, -1, 1], [10_000, 10_000, 1]), 7000)
        assert logsumexp(held, b=signs).compute() == -200

        whole = VALUES[4:]
        shuffled = da.from_array(whole, (1, -1)).rechunk((-1, 9), method="p2p")
        scans = dask.compute(*(logcumsumexp(shuffled, 1, reverse=r) for r in (False, True)))
        assert_array_equal(scans, [logcumsumexp(whole, 1, reverse=r) for r in (False, True)])
