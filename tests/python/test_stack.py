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
            yield name, (x, y), {"mode": mode}
            yield name, (x.t(), y[::2, ::2].repeat(2, 2).t()), {"mode": mode}
            yield name, (x[:, :1], y[0]), {"mode": mode}
        yield name, (x.repeat(20, 1), y.repeat(20, 1)), {}  # enough for threads
    rows = torch.randn(40, 100, dtype=torch.float64).log_softmax(1).to(dtype)
    twice, signs = rows.repeat(1, 2), torch.tensor([1, -1], dtype=dtype).repeat_interleave(100)
    yield "logsumexp", (rows.repeat(20, 1), 1), {}
    for mode in ("accurate", "fast"):
        for axis in (0, 1):
            yield "logsumexp", (rows, axis), {"mode": mode}
            yield "logcumsumexp", (rows, axis), {"mode": mode}
        yield "logsumexp", (twice, 1), {"mode": mode, "b": signs, "return_sign": True}
        yield "logmatmulexp", (rows * 3000, rows.t()), {"mode": mode}
    peaked, index = rows * 100, torch.arange(40)
    for logits in (peaked, peaked.t()[:40], peaked.repeat(1, 30)):
        for name in ("softmax", "log_softmax", "softmax_entropy"):
            yield name, (logits, -1), {}
        yield "softmax_kl", (logits, logits.flip(0)), {}
        yield "selective_log_softmax", (logits, index), {}
        yield "selective_log_softmax", (logits, index), {"return_entropy": True}
    for states in (3, 40):
        for scores in (rows, rows * 3000):
            for name in ("chain_logsumexp", "chain_marginals", "chain_viterbi"):
                yield name, (scores[:, :states], scores[:states, :states]), {}


def is_real(operand):
    return torch.is_tensor(operand) and operand.is_floating_point()


def everything():
    for dtype in DTYPES:
        for name, operands, options in calls(dtype):
            if dtype != torch.bfloat16:
                arrays = [x.numpy() if torch.is_tensor(x) else x for x in operands]
                if name in logaddexp.fast.__all__:
                    module = logaddexp.fast if options.get("mode") == "fast" else logaddexp
                    ufunc = getattr(module, name)
                    ufunc(*arrays), ufunc.reduce(arrays[0]), np.ufunc.accumulate(ufunc, arrays[0])
                else:
                    getattr(logaddexp, name)(*arrays, **options)
            inputs = [x.detach().requires_grad_() if is_real(x) else x for x in operands]
            result = getattr(logaddexp.torch, name)(*inputs, **options)
            if name not in ("chain_marginals", "chain_viterbi"):  # which have no gradients
                (result[0] if isinstance(result, tuple) else result).sum().backward()
    print("done")


def test_every_operation_runs_on_a_small_stack():
    variables = os.environ | {"OMP_STACKSIZE": "64K"}
    run = subprocess.run([sys.executable, __file__], env=variables, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "done\ndone\n"), run.stderr


if __name__ == "__main__":
    everything()  # PyTorch imports modules on first use, which takes more stack
    threading.stack_size(64 * 1024)
    threading.Thread(target=everything).start()
