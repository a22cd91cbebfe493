"""PyTorch and JAX behind one interface, on NumPy arrays, for the tests of derivatives."""

import numpy as np
import pytest
import torch

import logaddexp.torch


class PyTorch:
    front = logaddexp.torch
    jvp, vjp = staticmethod(torch.func.jvp), staticmethod(torch.func.vjp)
    vmap = staticmethod(torch.vmap)
    modes = torch.func.jacfwd, torch.func.jacrev

    @staticmethod
    def run(function, *arrays):
        """The function returns a list of arrays."""
        return [each.numpy() for each in function(*map(torch.from_numpy, arrays))]


class Jax:
    def __init__(self):
        self.jax = jax = pytest.importorskip("jax")
        self.front = pytest.importorskip("logaddexp.jax")
        self.jvp, self.vjp, self.vmap = jax.jvp, jax.vjp, jax.vmap
        self.modes = jax.jacfwd, jax.jacrev

    def run(self, function, *arrays):
        """float32 is tested as most users have it, without x64."""
        with self.jax.enable_x64(arrays[0].dtype == np.float64):
            return list(map(np.asarray, self.jax.jit(function)(*arrays)))
