"""More than 2^31 elements."""

import numpy as np
import torch

import logaddexp
import logaddexp.torch

SIZE = 2**31 + 2**16
EXPECTED = np.float16(12.6953125).view(np.int16)  # of (12, 12)


def test_numpy_writes_every_element():
    x = np.full(SIZE, 12, np.float16)
    bits = logaddexp.logaddexp(x, 12, out=x).view(np.int16)
    assert bits.min() == bits.max() == EXPECTED


def test_pytorch_writes_and_sums_every_element():
    x = torch.full((SIZE // 2**16, 1), 12, dtype=torch.float16, requires_grad=True)
    y = torch.full((2**16,), 12, dtype=torch.float16)
    result = logaddexp.torch.logaddexp(x, y)
    bits = result.detach().numpy().view(np.int16)
    assert bits.min() == bits.max() == EXPECTED
    result.backward(result.new_ones(()).expand_as(result))
    assert x.grad.unique().tolist() == [2**15]
