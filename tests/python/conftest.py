"""A test that takes `op`, `front` or `dtype` runs on every operation, front end or type."""

import os

import pytest
import torch
from front_ends import FLOATS, FRONT_ENDS
from hypothesis import HealthCheck, settings
from reference import OPERATIONS

import logaddexp
import logaddexp.torch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def empty_compile_cache(tmp_path_factory):
    """Inductor would reuse graphs from an older build, or for another width of vector."""
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(tmp_path_factory.mktemp("inductor"))


@pytest.fixture(autouse=True, scope="module")
def three_threads():
    """So that long runs are shared out on any machine."""
    logaddexp.set_num_threads(3)


@pytest.fixture(autouse=True, scope="module")
def seed():
    torch.manual_seed(0)


@pytest.fixture(scope="module", params=OPERATIONS, ids=str)
def op(request):
    return request.param


@pytest.fixture(scope="module", params=FRONT_ENDS)
def front(request):
    return FRONT_ENDS[request.param]


@pytest.fixture(scope="module", params=FLOATS.values())
def dtype(request):
    return request.param


@pytest.fixture(scope="module")
def ufunc(op):
    return getattr(logaddexp, op.name)


@pytest.fixture(scope="module")
def function(op):
    """The operation in logaddexp.torch."""
    return getattr(logaddexp.torch, op.name)
