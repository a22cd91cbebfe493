"""Puts this process into a state in which every contender is timed fairly."""

import ctypes
from pathlib import Path
from typing import Any

import torch
from timing import Call

import logaddexp

LIBC = ctypes.CDLL(None)
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """By default glibc hands large temporaries back, and the next call page-faults on them."""
    LIBC.mallopt(M_MMAP_MAX, 0)
    LIBC.mallopt(M_ARENA_MAX, 1)  # those of XLA's threads are too small
    LIBC.mallopt(M_TRIM_THRESHOLD, -1)


def peak_kib_of(call: Call) -> tuple[int, Any]:
    """How far the call raises the memory in use, and its result."""

    def peak() -> int:
        lines = Path("/proc/self/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))

    LIBC.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak()
    result = call()
    return peak() - before, result


def warm_up_peer() -> None:
    """PyTorch's AVX-512 log1p reads its constants for special values under a mask. Until one of
    those loads maps their page, each costs a microcode assist, and its logaddexp ten times as much.
    """
    special = torch.tensor([-0.0, -1, -2, torch.inf, torch.nan]).repeat(64)
    for dtype in (torch.float32, torch.float64):
        special.to(dtype).log1p()


def start_pass(threads: int) -> None:
    """Before cases(), so that every pass over them has the same operands."""
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    logaddexp.set_num_threads(threads)
