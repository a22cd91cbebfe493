"""Each front end behind one signature, on NumPy arrays, so that one test can run them all."""

import numpy as np
import torch
from ml_dtypes import bfloat16

import logaddexp
import logaddexp.torch

FLOATS = {
    torch.float16: np.float16,
    torch.bfloat16: bfloat16,
    torch.float32: np.float32,
    torch.float64: np.float64,
}


def as_tensor(array):
    """A view of the same memory."""
    if array.dtype == bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def as_array(tensor):
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(bfloat16)
    return tensor.numpy()


class NumPy:
    steps = (1, 2, -1, -2)

    def __call__(self, op, x, y, out=None, fast=False):
        with np.errstate(all="raise"):  # no call may raise a flag
            return getattr(logaddexp.fast if fast else logaddexp, op.name)(x, y, out=out)


class PyTorch:
    steps = (1, 2)  # a tensor has no negative strides

    def __call__(self, op, x, y, out=None, fast=False):
        x, y, out = (None if a is None else as_tensor(a) for a in (x, y, out))
        function = getattr(logaddexp.torch, op.name)
        return as_array(function(x, y, out=out, mode="fast" if fast else "accurate"))


FRONT_ENDS = {"numpy": NumPy(), "torch": PyTorch()}
