"""The `out` argument."""

import pytest
import torch
from torch.autograd import forward_ad

from logaddexp.torch import logaddexp, logsumexp


@pytest.mark.parametrize(
    "choose",
    [
        lambda a: (a, a.flip(0), a),
        lambda a: (a[1:], a[:-1], a[:-1]),
        lambda a: (a, a, torch.empty(0)),
        lambda a: (a, a, torch.empty(0, dtype=torch.float64)),
    ],
)
def test_out_gets_what_a_new_tensor_would(choose):
    x, y, out = choose(torch.linspace(-3, 3, 90_000))
    expected, version = logaddexp(x, y), out._version
    assert logaddexp(x, y, out=out) is out
    assert torch.equal(out, expected.to(out.dtype))
    assert out._version > version


def test_out_of_another_shape_is_resized_with_a_warning(function):
    x = torch.randn(2, 3).t()
    with pytest.warns(UserWarning, match=r"resized from \[1\] to \[3, 2\]") as caught:
        assert function(x, x, out=torch.empty(1)).stride() == x.stride()
    assert caught[0].filename == __file__


def test_a_promoted_operand_is_not_resized():
    x = torch.ones(3).half()
    with pytest.raises(RuntimeError, match="out is an operand of shape"):
        logaddexp(x, torch.ones(2, 3), out=x)
    assert x.tolist() == [1, 1, 1]


def test_no_operand_is_copied(function):
    x, y, out = torch.randn(300, 400).t(), torch.randn(600)[::2], torch.empty(400, 300)
    with torch.profiler.profile(profile_memory=True) as profile:
        function(x, y)
        function(x, y, out=out)
    assert sum(max(event.self_cpu_memory_usage, 0) for event in profile.events()) == out.nbytes


def test_an_inference_tensor_is_written_only_in_inference_mode():
    x = torch.zeros(3)
    with torch.inference_mode():
        out = logaddexp(x, x, out=torch.empty(3))
    with pytest.raises(RuntimeError, match="inference tensor"):
        logaddexp(x, 5, out=out)
    assert torch.equal(out, logaddexp(x, x))


@pytest.mark.parametrize("call", [logaddexp, lambda x, y, out: logsumexp(x + y, 0, out=out)])
def test_out_gets_the_tangent_of_the_result(call):
    x, y = torch.zeros(2, 1, 2)
    for is_dual, expected in ((True, 0.5 if call is logaddexp else 1), (False, 0)):
        with forward_ad.dual_level():
            out = torch.zeros(x.shape if call is logaddexp else 2)
            out = forward_ad.make_dual(out, out + 7)
            call(forward_ad.make_dual(x, x + 1) if is_dual else x, y, out=out)
            assert (forward_ad.unpack_dual(out).tangent == expected).all()
