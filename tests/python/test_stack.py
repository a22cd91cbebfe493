"""Every operation on a thread with a 64 KiB stack. It needs a process of its own."""

import os
import subprocess
import sys
import threading

import numpy as np
import torch

import logaddexp
import logaddexp.torch

DTYPES = torch.float16, torch.bfloat16, torch.float32, torch.float64


def hardest_pairs(dtype):
    """Those of base 2 reach the last stage by design, and in float64 one in a hundred others do."""
    step = torch.finfo(dtype).eps
    p = torch.rand(4000, dtype=torch.float64)
    yield "logaddexp", p.log(), (-p).log1p()
    yield "logsubexp", p.log1p(), p.log()
    yield "logaddexp2", -step / 4 * (1 + step) + 0 * p, -step / 4 * (1 - step) + 0 * p


def calls(dtype):
    """On strided and broadcast operands, and on sums that cancel completely."""
    for name, *pair in hardest_pairs(dtype):
        x, y = (each.to(dtype).reshape(40, 100) for each in pair)
        for mode in ("accurate", "fast"):
            yield name, mode, (x, y), {}
            yield name, mode, (x.t(), y[::2, ::2].repeat(2, 2).t()), {}
            yield name, mode, (x[:, :1], y[0]), {}
        yield name, "accurate", (x.repeat(20, 1), y.repeat(20, 1)), {}  # enough for threads
    rows = torch.randn(40, 100, dtype=torch.float64).log_softmax(1).to(dtype)
    twice, signs = rows.repeat(1, 2), torch.tensor([1, -1], dtype=dtype).repeat_interleave(100)
    yield "logsumexp", "accurate", (rows.repeat(20, 1), 1), {}
    for mode in ("accurate", "fast"):
        for axis in (0, 1):
            yield "logsumexp", mode, (rows, axis), {}
            yield "logcumsumexp", mode, (rows, axis), {}
        yield "logsumexp", mode, (twice, 1), {"b": signs, "return_sign": True}
        yield "logmatmulexp", mode, (rows * 3000, rows.t()), {}


def everything():
    for dtype in DTYPES:
        for name, mode, operands, options in calls(dtype):
            if dtype != torch.bfloat16:
                arrays = [x.numpy() if torch.is_tensor(x) else x for x in operands]
                if name in logaddexp.fast.__all__:
                    ufunc = getattr(logaddexp.fast if mode == "fast" else logaddexp, name)
                    ufunc(*arrays), ufunc.reduce(arrays[0]), np.ufunc.accumulate(ufunc, arrays[0])
                else:
                    getattr(logaddexp, name)(*arrays, mode=mode, **options)
            inputs = [x.detach().requires_grad_() if torch.is_tensor(x) else x for x in operands]
            result = getattr(logaddexp.torch, name)(*inputs, mode=mode, **options)
            (result[0] if options else result).sum().backward()
    print("done")


def test_every_operation_runs_on_a_small_stack():
    variables = os.environ | {"OMP_STACKSIZE": "64K"}
    run = subprocess.run([sys.executable, __file__], env=variables, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "done\ndone\n"), run.stderr


if __name__ == "__main__":
    everything()  # PyTorch imports modules on first use, which takes more stack
    threading.stack_size(64 * 1024)
    threading.Thread(target=everything).start()
