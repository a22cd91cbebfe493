"""Each front end behind one signature, on NumPy arrays, so that one test can run them all."""

import numpy as np
import pytest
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

    def run(self, function, *arguments, **options):
        """function(library, ...), with arrays and types as the library has them."""
        with np.errstate(all="raise"):
            return np.asarray(function(logaddexp, *arguments, **options))


class Framework:
    def __call__(self, op, x, y, fast=False, **out):
        def pair(library, *operands, **options):
            return getattr(library, op.name)(*operands, **options)

        return self.run(pair, x, y, mode="fast" if fast else "accurate", **out)

    def converted(self, function, library, arguments, options):
        options = {name: self.own(each) for name, each in options.items()}
        return function(library, *map(self.own, arguments), **options)


class PyTorch(Framework):
    steps = (1, 2)  # a tensor has no negative strides

    def __call__(self, op, x, y, out=None, fast=False):
        return super().__call__(op, x, y, fast, out=out)

    def own(self, given):
        if isinstance(given, type):
            return next(theirs for theirs, ours in FLOATS.items() if ours is given)
        return as_tensor(given) if isinstance(given, np.ndarray) else given

    def run(self, function, *arguments, **options):
        return as_array(self.converted(function, logaddexp.torch, arguments, options))


class Jax(Framework):
    steps = (1, 2)

    def own(self, given):
        return given

    def run(self, function, *arguments, **options):
        jax, library = map(pytest.importorskip, ["jax", "logaddexp.jax"])
        with jax.enable_x64(True):
            return np.asarray(self.converted(function, library, arguments, options))


FRONT_ENDS = {"numpy": NumPy(), "torch": PyTorch(), "jax": Jax()}
