"""The rows for data that users bring and standard-normal pairs hide."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from cases import Case, N, complements, forward, masked, normal, numpy_case
from torch import Tensor
from torch.nn.functional import logsigmoid

FLOATS = torch.float16, torch.bfloat16, torch.float32, torch.float64


def row(work: str, x: Tensor, y: Tensor, dtype: torch.dtype, name: str = "logaddexp") -> Case:
    return forward(f"hard: {work}", x.to(dtype).contiguous(), y.to(dtype).contiguous(), name=name)


def masks() -> Iterator[Case]:
    zeros = torch.zeros(N)
    for dtype in FLOATS[1:]:
        yield row("(-inf, 0)", zeros - math.inf, zeros, dtype)
        yield row("(-1e9, 0)", zeros - 1e9, zeros, dtype)
    causal = normal(1024, 1024) + torch.full((1024, 1024), -math.inf).triu(1)
    yield row("a causal mask", causal.ravel(), normal(N), torch.float32)
    yield row("30% -inf", masked(N), masked(N), torch.float32)
    yield row("30% NaN", masked(N).nan_to_num(neginf=math.nan), normal(N), torch.float32)
    yield row("subnormal results", zeros, -88 - 15 * torch.rand(N), torch.float32)


def probabilities() -> Iterator[Case]:
    z = normal(N, dtype=torch.float64)
    for dtype in FLOATS:
        yield row("logsigmoid of z and -z", logsigmoid(z), logsigmoid(-z), dtype)
    yield row("logsigmoid of 8z and -8z", logsigmoid(8 * z), logsigmoid(-8 * z), torch.float64)
    top = (3 * normal(N, 16, dtype=torch.float64)).log_softmax(1).topk(2).values
    for dtype in FLOATS[1:]:
        yield row("top two of a log-softmax", top[:, 0], top[:, 1], dtype)
        yield row("softplus of 8z", 8 * z, 0 * z, dtype)
    log_p, _ = complements(N, torch.float64)
    yield row("log(1+p) less log p", log_p.exp().log1p(), log_p, torch.float32, "logsubexp")


def midpoints() -> Iterator[Case]:
    in_base_2 = partial(row, name="logaddexp2")
    p = 0.5 + 1e-4 * normal(N, dtype=torch.float64)
    yield in_base_2("base 2, p near 0.5", p.log2(), (1 - p).log2(), torch.float32)
    x = 0.25 + 0.25 * torch.rand(N)
    yield in_base_2("base 2, 2 ULP apart", x, x + 2**-24, torch.float32)
    ones = torch.ones(N, dtype=torch.float64)
    yield in_base_2("base 2, -1 -+ 2^-23", -ones - 2**-23, -ones + 2**-23, torch.float32)
    for dtype in FLOATS[2:]:  # these need the last stage, or come closest to it
        step = torch.finfo(dtype).eps
        pair = -step / 4 * (1 - step) * ones, -step / 4 * (1 + step) * ones
        yield in_base_2("the worst pair, repeated", *pair, dtype)
        gaps = step * torch.randint(1, 9, (N // 16,), dtype=torch.float64)
        yield in_base_2("its kind, varied", -step / 4 * (1 - gaps), -step / 4 * (1 + gaps), dtype)


def short_runs() -> Iterator[Case]:
    for dtype in FLOATS[2:]:
        x, y, out = normal(3, N // 8, dtype=dtype).numpy()
        mask = np.random.default_rng(0).random(len(x)) < 0.5
        strided = x[::2], y[::2], out[::2], mask[::2]
        yield numpy_case(
            "hard: strided where=", len(x) // 2, lambda f, a, b, c, m: f(a, b, c, where=m), *strided
        )
        for size in (4, 16):
            pair = x[: 2 * size : 2], y[: 2 * size : 2]
            yield numpy_case(f"hard: strided call of {size}", 1, lambda f, a, b: f(a, b), *pair)


def hard_cases() -> Iterator[Case]:
    for cases in (masks, probabilities, midpoints, short_runs):
        yield from cases()
