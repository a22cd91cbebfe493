"""A pytest plugin that puts our functions in the place of SciPy's, for SciPy's own tests."""

import functools

import pytest
import scipy.special

import logaddexp

callers = set()
running = None


def replace(name):
    stock = getattr(scipy.special, name)

    @functools.wraps(stock)
    def ours(*arguments, **keywords):
        callers.add(running)
        return getattr(logaddexp, name)(*arguments, **keywords)

    table = scipy._lib._array_api.xp_capabilities_table  # SciPy's tests look each function up
    table[ours] = table[stock]
    setattr(scipy.special, name, ours)


for name in ("logsumexp", "softmax", "log_softmax"):  # before any module imports them by name
    replace(name)


def pytest_runtest_setup(item):
    global running
    running = item.nodeid


def pytest_sessionfinish(session):
    print(f"\n{len(callers - {None})} tests called our functions")
    if not callers - {None}:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
