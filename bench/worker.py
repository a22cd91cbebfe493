"""One side of compare.py: times the build that it imports, a turn for each line of input.

It prints a row's name, then answers "time" with nanoseconds and any other line with the next row.
"""

import sys

from calls import cases
from process import keep_freed_memory, start_pass
from timing import best_time


def main() -> None:
    threads = int(sys.argv[1])
    turn = 0.005 if threads == 1 else 0.02  # the other side's threads have to stop spinning
    keep_freed_memory()
    start_pass(threads)
    for case in cases(sys.argv[2]):
        print(f"{case.work:25} | {case.dtype:12}", flush=True)
        while (command := sys.stdin.readline()) == "time\n":
            seconds = best_time(case.ours, case.before, max(case.repeats // 10, 1), turn)
            print(seconds * 1e9 / case.units, flush=True)
        if not command:
            return


if __name__ == "__main__":
    main()
