"""Bad input raises its host's usual error, and leaves `out` as it was."""

import numpy as np
import pytest
import torch

ONES = torch.ones(3)


@pytest.mark.parametrize(
    ("x", "out", "error", "message"),
    [
        (1j, np.ones(3), TypeError, "not supported for the input types"),
        (np.ones(2), np.ones(3), ValueError, "could not be broadcast"),
        (np.ones((2, 3)), np.ones(3), ValueError, "non-broadcastable output"),
        (1, np.ones(3, int), TypeError, "Cannot cast"),
        (1, np.broadcast_to(1.0, 3), ValueError, "read-only"),
    ],
)
def test_numpy(ufunc, x, out, error, message):
    with pytest.raises(error, match=message):
        ufunc(x, np.ones(3), out=out)
    assert out.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        (ONES.to(torch.float8_e5m2), {}, TypeError, "input is torch.float8_e5m2"),
        (ONES.to_sparse(), {}, TypeError, "input is torch.sparse_coo"),
        (torch.quantize_per_tensor(ONES, 1, 0, torch.qint8), {}, TypeError, "input is quantized"),
        (None, {}, TypeError, "real number, not NoneType"),
        ([1.0], {}, TypeError, "real number, not list"),
        (ONES.to("meta"), {}, RuntimeError, "input is on meta, but other is on cpu"),
        (ONES[:2], {}, RuntimeError, r"\[2\] and \[3\] do not broadcast"),
        (ONES, {"mode": "quick"}, ValueError, "the choices are 'accurate' and 'fast'"),
        (torch.ones(3, requires_grad=True), {}, RuntimeError, "does not support autograd"),
        (ONES, {"out": ONES.long()}, RuntimeError, "cannot be cast to out's torch.int64"),
        (ONES, {"out": torch.ones(1).expand(3)}, RuntimeError, "single memory location"),
        (ONES.expand(2, 3), {"out": ONES}, RuntimeError, "out is an operand of shape"),
    ],
)
def test_pytorch(function, x, options, error, message):
    options = {"out": torch.ones(3)} | options
    with pytest.raises(error, match=message):
        function(x, ONES, **options)
    assert options["out"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("size", [2, 5])
def test_a_misaligned_tensor(function, size):
    misaligned = torch.frombuffer(bytearray(21), dtype=torch.float32, offset=1)
    out = torch.ones(size)
    with pytest.raises(ValueError, match="not aligned") as caught:
        function(misaligned, misaligned, out=out)
    assert caught.type is ValueError
    assert out.tolist() == [1] * size


def test_a_device_that_is_not_served(function):
    with torch._subclasses.FakeTensorMode(), pytest.raises(NotImplementedError, match="not on mps"):
        function(torch.empty(3, device="mps"), 1)
