"""Times calls against each other on a noisy machine."""

import math
import time

from cases import Call


def best_times(calls: list[Call], before: Call | None, repeats: int, rounds: int) -> list[float]:
    """The least time of each call. They take turns, so that noise falls on all of them alike."""
    best = [math.inf] * len(calls)
    for _ in range(rounds):
        for i, call in enumerate(calls):
            # Long enough for the previous contender's threads to stop spinning.
            deadline = time.perf_counter() + 0.03
            while time.perf_counter() < deadline:
                if before:
                    before()
                start = time.perf_counter()
                for _ in range(repeats):
                    call()
                best[i] = min(best[i], (time.perf_counter() - start) / repeats)
    return best
