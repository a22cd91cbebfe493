import pytest
from hypothesis import HealthCheck, settings

import logaddexp

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="module")
def three_threads():
    """So that long runs are shared out on any machine."""
    logaddexp.set_num_threads(3)
