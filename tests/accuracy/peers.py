"""Has the accuracy program judge PyTorch and NumPy, on the pairs that it gives our kernels."""

import subprocess
import sys

import numpy as np
import torch

PEERS = {
    "PyTorch": lambda x, y: torch.logaddexp(torch.tensor(x), torch.tensor(y)).numpy(),
    "NumPy": np.logaddexp,
}


def judge(program, peer, dtype, options):
    command = [program, "--device", "pipe", "--type", dtype, *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        while header := process.stdout.read(8):
            size = 2 * int.from_bytes(header, sys.byteorder) * np.dtype(dtype).itemsize
            x, y = np.frombuffer(process.stdout.read(size), dtype).reshape(2, -1)
            process.stdin.write(peer(x, y).tobytes())
            process.stdin.flush()
    if process.returncode:
        sys.exit(process.returncode)


if __name__ == "__main__":
    np.seterr(all="ignore")
    for name, peer in PEERS.items():
        print(name, flush=True)
        for dtype in ("float32", "float64"):
            judge(sys.argv[1], peer, dtype, sys.argv[2:])
