import importlib.util

import pytest

if importlib.util.find_spec("jax"):
    import jax

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 2)
else:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(autouse=True, scope="module")
def wide_types():
    """For this folder alone: the other tests see JAX as its users do."""
    with jax.enable_x64(True):
        yield
