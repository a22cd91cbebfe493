"""Counts and times the calls, for `python -m logaddexp --report`."""

import threading
from collections import Counter, defaultdict

from logaddexp import _native

is_kept = False

# By thread, so that no lock is needed; then the function, and the reason for passing the call on.
_calls: Counter[tuple[int, str, str | None]] = Counter()
_seconds: defaultdict[tuple[int, str, str | None], float] = defaultdict(float)
_loops: dict[int, tuple[str, str | None]] = {}  # by their slots in the extension, which times them


def start() -> None:
    global is_kept
    is_kept = True
    _native.time_loops(True)


def add(name: str, reason: str | None, seconds: float, calls: int = 1) -> None:
    """A call without a reason was served."""
    key = threading.get_ident(), name, reason
    _calls[key] += calls
    _seconds[key] += seconds


def name_loop(slot: int, name: str, reason: str | None) -> None:
    _loops[slot] = name, reason


def text() -> str:
    """A table, with the longest time first."""
    for slot, (name, reason) in _loops.items():
        count, time = _native.take_loop_time(slot)
        if count:
            add(name, reason, time, count)
    totals: dict[tuple[str, str | None], tuple[float, int]] = {}
    for key in list(_seconds):
        time, count = totals.get(key[1:], (0, 0))
        totals[key[1:]] = time + _seconds[key], count + _calls[key]
    if not totals:
        return "logaddexp: the program called none of the functions that the switch covers"
    width = max(len(name) for name, _ in totals)
    lines = [f"{'Function':{width}}  {'Calls':>10}  {'Seconds':>10}  Outcome"]
    for (name, reason), (time, count) in sorted(totals.items(), key=lambda row: -row[1][0]):
        outcome = "served by logaddexp" if reason is None else f"passed on: {reason}"
        lines.append(f"{name:{width}}  {count:10,}  {time:10.4f}  {outcome}")
    return "\n".join(lines)
