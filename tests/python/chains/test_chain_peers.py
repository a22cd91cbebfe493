"""The examples and long chains, compared with hmmlearn, pytorch-crf and PyTorch's CTC loss."""

import crf
import ctc
import hmm
import mpmath
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.testing import assert_close

from logaddexp import chain_logsumexp, chain_marginals, chain_viterbi


def in_hmmlearn(model):
    peer = pytest.importorskip("hmmlearn.hmm").GaussianHMM(
        len(model.start), covars_prior=0, n_iter=1, init_params=""
    )
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.means_, peer.covars_ = model.means[:, None], model.variances[:, None]
    return peer


def dense():
    random = np.random.default_rng(0)
    start, *moves = random.dirichlet(np.ones(11), 12)
    return hmm.Model(start, np.array(moves), np.arange(11.0), np.ones(11)), random.normal(5, 3, 900)


def change_point():
    """Scaling loses the first state here."""
    moves = np.array([[0.999, 0.001], [0, 1]])
    model = hmm.Model(np.array([1.0, 0]), moves, np.array([0.0, 3]), np.ones(2))
    return model, np.repeat([0.0, 3, 0], [100, 200, 1000])


def left_to_right_with_an_outlier():
    moves = np.diag([0.9] * 19 + [1]) + np.eye(20, k=1) / 10
    x = np.random.default_rng(0).normal(np.arange(400) // 20)
    x[50] = 300
    return hmm.Model(np.eye(20)[0], moves, np.arange(20.0), np.ones(20)), x


@pytest.mark.parametrize("make", [dense, change_point, left_to_right_with_an_outlier])
def test_an_hmm_matches_hmmlearn(make):
    model, x = make()
    peer, scores = in_hmmlearn(model), model.scores(x)
    pairs = zip(chain_marginals(**scores), peer.score_samples(x[:, None]), strict=False)
    for own, theirs in pairs:
        assert_allclose(own, theirs, 1e-10, 1e-9)
    (score, path), (best, states) = chain_viterbi(**scores), peer.decode(x[:, None])
    assert_allclose(score, best, 1e-12)
    assert_array_equal(path, states)


def test_the_hmm_example_trains_as_hmmlearn_does():
    model, x = dense()
    peer = in_hmmlearn(model).fit(x[:, None])
    expected = peer.startprob_, peer.transmat_, peer.means_[:, 0], peer.covars_[:, 0, 0]
    for own, theirs in zip(hmm.improve(model, x), expected, strict=True):
        assert_allclose(own, theirs, 1e-9)


def test_a_million_steps_keep_the_bound():
    """The steps are independent and alike, so the results have a closed form."""
    steps, row = 10**6, np.array([-0.3, -1.7, 0.1])
    emissions, moves = np.broadcast_to(row, (steps, 3)), np.full((3, 3), -0.7)
    with mpmath.workprec(100):
        one = mpmath.log(mpmath.fsum(map(mpmath.exp, row)))
        exact = float(steps * one + (steps - 1) * mpmath.mpf(-0.7))
        p = np.array([float(mpmath.exp(each - one)) for each in row])
    bound = 13 * (steps + 1) * 2.0**-53
    total, marginals, counts = chain_marginals(emissions, moves)
    assert total == chain_logsumexp(emissions, moves) and abs(total - exact) <= bound
    assert abs(marginals / p - 1).max() <= 3 * bound
    assert_allclose(counts, (steps - 1) * np.outer(p, p), 3 * bound)


def test_the_crf_example_matches_pytorch_crf():
    theirs = pytest.importorskip("torchcrf").CRF(9, batch_first=True).double()
    ours = crf.CRF(9).double()
    ours.start, ours.end = theirs.start_transitions, theirs.end_transitions
    ours.transitions = theirs.transitions
    emissions = torch.randn(6, 30, 9, dtype=torch.float64, requires_grad=True)
    tags, lengths = torch.randint(9, (6, 30)), torch.tensor([30, 1, 2, 17, 30, 9])
    mask = torch.arange(30) < lengths[:, None]
    losses = (
        ours(emissions, tags.where(mask, -100), lengths),
        -theirs(emissions, tags, mask, "none"),
    )
    assert_close(*losses, rtol=1e-12, atol=1e-12)
    leaves = emissions, *theirs.parameters()
    assert_close(*(torch.autograd.grad(x.sum(), leaves) for x in losses), rtol=0, atol=1e-11)
    paths = [path + [-1] * (30 - len(path)) for path in theirs.decode(emissions, mask)]
    assert ours.decode(emissions, lengths).tolist() == paths


def test_the_crf_example_keeps_its_digits_under_autocast():
    """The steps are independent, and each has a loss of log 2."""
    emissions, tags = torch.full((1, 301, 2), 7.0).bfloat16(), torch.zeros(1, 301).long()
    with torch.autocast("cpu"):
        loss = crf.CRF(2)(emissions, tags, torch.tensor([301]))
    assert_allclose(loss.item(), 301 * np.log(2), 1e-6)


def test_the_ctc_example_matches_ctc_loss():
    logits = torch.randn(5, 90, 4, dtype=torch.float64, requires_grad=True)
    targets = torch.randint(1, 4, (5, 20))
    rest = targets, torch.tensor([90, 50, 1, 7, 90]), torch.tensor([20, 20, 1, 0, 3])
    losses = (
        ctc.ctc_loss(logits.log_softmax(2), *rest),
        torch.nn.functional.ctc_loss(
            logits.log_softmax(2).transpose(0, 1), *rest, reduction="none"
        ),
    )
    assert_close(*losses, rtol=1e-13, atol=0)
    assert_close(*(torch.autograd.grad(x.sum(), logits) for x in losses), rtol=0, atol=1e-11)
    for frames, target, length, size in zip(ctc.align(logits, *rest), *rest, strict=True):
        merged = frames[:length].unique_consecutive()
        assert merged[merged != ctc.BLANK].tolist() == target[:size].tolist()
        assert (frames[length:] == -1).all()


@pytest.mark.parametrize(
    ("example", "text"), [(crf, "100% of the tags"), (ctc, "PyTorch's"), (hmm, "96% of the states")]
)
def test_the_examples_run(example, text, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["example"])
    example.main()
    assert text in capsys.readouterr().out
