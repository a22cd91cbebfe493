"""A forked child cannot use the parent's threads."""

import math
import multiprocessing

import numpy as np
import torch

from logaddexp.torch import logaddexp


def long_call_is_right(_=None):
    x = torch.from_numpy(np.zeros(200_000, np.float32))  # PyTorch's own fill would use its threads
    return bool((logaddexp(x, x).numpy() == np.float32(math.log(2))).all())


def test_in_forked_children():
    assert long_call_is_right()
    loader = torch.utils.data.DataLoader(
        range(2),
        collate_fn=long_call_is_right,
        num_workers=1,
        multiprocessing_context="fork",
        timeout=60,
    )
    assert list(loader) == [True, True]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(long_call_is_right).get(60)
