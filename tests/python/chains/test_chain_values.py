"""The three functions in every front end, and the composition that serves GPUs."""

import contextlib
import functools
import pickle

import numpy as np
import pytest
import torch
from all_paths import TRANSITIONS, Paths, sample, unavoidable
from composition import composing
from front_ends import FRONT_ENDS, as_array
from ml_dtypes import bfloat16, finfo
from numpy.testing import assert_allclose, assert_array_equal

import logaddexp
import logaddexp.torch

NAMES = "chain_logsumexp", "chain_marginals", "chain_viterbi"


@pytest.fixture(params=["torch", "jax"])
def composed(request):
    with composing(request.param, can_retry=False):
        yield FRONT_ENDS[request.param]


@pytest.fixture(params=["torch", "jax"])
def retried(request):
    with composing(request.param):
        yield FRONT_ENDS[request.param]


def results(front, name, emissions, transitions, **options):
    """As a list of NumPy's arrays."""
    found = []

    def call(library, *operands, **named):
        own = getattr(library, name)(*operands, **named)
        found.extend(own if isinstance(own, tuple) else [own])
        return found[0]

    front.run(call, emissions, transitions, **options)
    return [as_array(x) if isinstance(x, torch.Tensor) else np.asarray(x) for x in found]


@functools.cache
def case(kind, dtype):
    scores, lengths = sample(kind, dtype)
    paths = Paths(scores, lengths)
    return scores | {"lengths": lengths}, paths, paths.gradients()


def check(front, kind, dtype, error):
    operands, paths, (marginals, counts, _, _) = case(kind, dtype)
    found = [each for name in NAMES for each in results(front, name, **operands)]
    assert_array_equal(found.pop(), paths.path, strict=True)
    expected = paths.total, paths.total, marginals, counts, paths.best
    limits = finfo(dtype)
    for i, (own, exact) in enumerate(zip(found, expected, strict=True)):
        assert own.dtype == dtype and own.shape == exact.shape
        relative, absolute = (3 * error, 2.0**-700) if i in (2, 3) else (0, error)
        relative += float(limits.eps) / (1 if dtype is np.float64 else 2)  # `exact` is rounded too
        absolute += float(limits.smallest_subnormal) / 2
        assert_allclose(own.astype(float), exact, relative, absolute, equal_nan=False)


@pytest.mark.parametrize("kind", TRANSITIONS)
def test_each_way_of_sharing_transitions(front, kind):
    check(front, kind, np.float64, 13 * 5 * 2.0**-53)


@pytest.mark.parametrize("narrow", [np.float16, bfloat16, np.float32])
def test_narrow_types_are_rounded_once(front, narrow):
    check(front, "shared", narrow, 13 * 5 * 2.0**-53)


@pytest.mark.parametrize("kind", ["shared", "partly shared"])
def test_the_composition(composed, kind):
    check(composed, kind, np.float64, 1e-11)


def test_the_composition_follows_the_rules_for_nan_and_one_step(composed):
    emissions, moves = np.zeros((2, 3, 2)), np.zeros((2, 2))
    emissions[0, 1, 0] = np.nan
    total, marginals, _ = results(composed, NAMES[1], emissions, moves)
    assert_allclose(total, [np.nan, np.log(8)])
    assert np.isnan(marginals[0]).all() and np.allclose(marginals[1], 0.5)
    assert results(composed, NAMES[2], emissions, moves)[1].tolist() == [[-1] * 3, [0] * 3]
    total, _, counts = results(composed, NAMES[1], emissions[:, :1], moves + np.nan)
    assert np.allclose(total, np.log(2)) and not counts.any()


def test_the_composition_keeps_a_state_that_fell_far_behind(composed):
    emissions = np.repeat([[-1000.0, 0], [0, -1000]], [2, 4], 0)
    moves, start = np.array([[0, 0], [-np.inf, 0]]), np.array([0, -np.inf])
    emissions[0] = -1e30, -1e30  # which changes no probability
    assert_allclose(results(composed, NAMES[1], emissions, moves, start=start)[1], [[1, 0]] * 6)


def check_unavoidable(front, score):
    """The score changes no probability, so the paths are added up without it."""
    scores, lengths = unavoidable(score)
    paths = Paths(unavoidable(0)[0], lengths)
    found = [x for name in NAMES[1:] for x in results(front, name, **scores, lengths=lengths)]
    expected = paths.total + score, *paths.gradients()[:2], paths.best + score, paths.path
    for own, exact in zip(found, expected, strict=True):
        assert_allclose(own, exact, 1e-13, 0, equal_nan=False)


def test_the_composition_leaves_huge_scores_to_the_kernel(retried):
    for score in (-3, -1e9, -1e30, np.finfo(float).min, 1e30, np.inf):
        check_unavoidable(retried, score)


def test_a_composition_that_cannot_retry_gives_nan_rather_than_a_wrong_result(composed):
    for score in (-1e30, np.finfo(float).min, np.inf):
        scores, lengths = unavoidable(score)
        scores["emissions"][:, 1:, 1] = min(score, 0)
        total, marginals, _ = results(composed, NAMES[1], **scores, lengths=lengths)
        assert np.isnan(total).all() and np.isnan(marginals[:, :3]).all()


@pytest.mark.parametrize("is_composed", [False, True])
def test_padding_that_is_masked_with_the_lowest_float(is_composed):
    scores, lengths = sample("varying", masks=())
    scores["emissions"] = np.nan_to_num(scores["emissions"], neginf=0)
    scores["transitions"][2] = 0
    paths = Paths(scores, np.full_like(lengths, 4))
    scores["emissions"][np.arange(4) >= lengths[..., None]] = np.finfo(float).min
    scores["emissions"][1, 2, 1] = scores["transitions"][2] = np.finfo(float).min
    with composing("torch", can_retry=False) if is_composed else contextlib.nullcontext():
        found = [results(FRONT_ENDS["torch"], name, **scores) for name in NAMES[1:]]
    for own, exact in zip(found[0][1:], paths.gradients(), strict=False):
        assert_allclose(own, exact, 1e-13)
    assert_array_equal(found[1][1], paths.path)


def test_types_are_promoted_and_dtype_rounds_only_the_result(front):
    emissions, moves = np.float32([[0, 0], [1000.25, 0]]), np.full((2, 2), -1000, np.float16)
    assert results(front, NAMES[0], emissions, moves)[0].dtype == np.float32
    (narrow,) = results(front, NAMES[0], emissions, moves, dtype=np.float16)
    assert_array_equal(narrow, np.float16(0.25 + np.log(2)), strict=True)
    (total,) = results(front, NAMES[0], np.ones((3, 2), np.int32), np.zeros((2, 2), np.int32))
    assert_allclose(total, 3 + np.log(8), 1e-6)


def test_one_step_and_an_empty_batch(front):
    total, marginals, counts = results(front, NAMES[1], np.zeros((1, 2)), np.zeros((0, 2, 2)))
    assert (total, marginals.tolist(), counts.shape) == (np.log(2), [[0.5, 0.5]], (0, 2, 2))
    total, _, counts = results(front, NAMES[1], np.zeros((0, 3, 2)), np.ones((2, 2)))
    assert total.shape == (0,) and counts.tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"emissions": np.zeros(4)}, r"needs \[..., steps, states\]"),
        ({"emissions": np.zeros((2, 0, 3))}, "at least one step"),
        ({"transitions": np.zeros((4, 3, 3))}, r"states, states\] = \(2, 3, 3, 3\)"),
        ({"transitions": np.zeros((2, 3, 3))}, "for one matrix a sequence"),
        ({"start": np.zeros(4)}, r"start has shape \(4,\)"),
        ({"end": np.zeros((1, 2, 3))}, "end has shape"),
        ({"end": np.zeros(3, complex)}, "complex"),
        ({"lengths": np.ones(3, int)}, "does not broadcast to the batch"),
        ({"lengths": np.ones((2, 4), int)}, "pass its sum over the steps"),
        ({"lengths": np.ones((2, 4), bool)}, "pass its sum over the steps"),
        ({"lengths": np.ones(2)}, "lengths must hold integers"),
        ({"lengths": np.array([4, 0])}, "length 0, but lengths must be from 1 to 4"),
        ({"lengths": np.array([2**32 + 1, 1])}, "length 4294967297"),
    ],
)
def test_bad_operands_are_refused(front, change, message):
    operands = {"emissions": np.zeros((2, 4, 3)), "transitions": np.zeros((3, 3))} | change
    for name in NAMES:
        with pytest.raises((TypeError, ValueError, RuntimeError), match=message):
            results(front, name, **operands)


@pytest.mark.parametrize("name", NAMES)
def test_containers_and_layouts_change_no_bit(name):
    def run(**operands):
        return results(FRONT_ENDS["numpy"], name, **operands)

    operands = case("shared", np.float64)[0]
    for convert in (
        lambda x: x.astype(x.dtype.newbyteorder()),
        lambda x: np.asfortranarray(x[::-1])[::-1],
        lambda x: np.frombuffer(b"0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
        lambda x: np.ma.array(np.where(x == -np.inf, 7, x), mask=x == -np.inf),
        np.ndarray.tolist,
    ):
        found = run(**{name: convert(each) for name, each in operands.items()})
        for pair in zip(found, run(**operands), strict=True):
            assert_array_equal(*pair, strict=True)
    with pytest.raises(ValueError, match="lengths has masked elements"):
        run(**operands | {"lengths": np.ma.masked_equal(operands["lengths"], 1)})


def test_pytorch_takes_lengths_in_the_containers_of_numpy():
    def total(lengths):
        zeros = torch.zeros(2, 3, 2), torch.zeros(2, 2)
        return logaddexp.torch.chain_logsumexp(*zeros, lengths=lengths)

    series = pytest.importorskip("pandas").Series([3, 1], [1, 0])
    for lengths in (np.array([1, 3])[::-1], np.array([3, 1], ">i4"), series):
        assert_allclose(total(lengths), np.log([8, 2]), 1e-7)
    with pytest.raises(ValueError, match="lengths has masked elements"):
        total(np.ma.masked_equal([3, 1], 1))


def test_labelled_states_must_line_up():
    pandas = pytest.importorskip("pandas")
    states = ["rain", "sun"]
    emissions = pandas.DataFrame([[2.0, 0], [0, 3]], columns=states)
    moves = pandas.DataFrame([[0.0, -1], [-2, 0]], states, states)
    assert logaddexp.chain_viterbi(emissions, moves)[0] == 4
    for other in (moves[::-1], moves[states[::-1]]):
        with pytest.raises(ValueError, match="transitions has the states of emissions in another"):
            logaddexp.chain_viterbi(emissions, other)


def test_the_functions_can_be_pickled():
    for function in (getattr(own, name) for own in (logaddexp, logaddexp.torch) for name in NAMES):
        assert pickle.loads(pickle.dumps(function)) is function
        assert b"_chains" not in pickle.dumps(function)
