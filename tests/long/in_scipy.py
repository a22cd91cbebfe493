"""A pytest plugin that puts our logsumexp in the place of SciPy's, for SciPy's own tests."""

import functools

import pytest
import scipy.special

import logaddexp

callers = set()
running = None


@functools.wraps(scipy.special.logsumexp)
def ours(*arguments, **keywords):
    callers.add(running)
    return logaddexp.logsumexp(*arguments, **keywords)


# Before any module imports it by name. SciPy's tests look up what each function supports.
scipy._lib._array_api.xp_capabilities_table[ours] = scipy._lib._array_api.xp_capabilities_table[
    scipy.special.logsumexp
]
scipy.special.logsumexp = ours


def pytest_runtest_setup(item):
    global running
    running = item.nodeid


def pytest_sessionfinish(session):
    print(f"\n{len(callers - {None})} tests called our logsumexp")
    if not callers - {None}:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
