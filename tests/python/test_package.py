"""Settings, and what the package needs."""

import os
import subprocess
import sys

import pytest

import logaddexp


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_info_follows_the_settings():
    code = "import logaddexp as l; print(*l.info()[1:]); l.set_num_threads(7); print(l.info()[2])"
    output = python(code, LOGADDEXP_ISA="scalar", LOGADDEXP_NUM_THREADS="5").stdout
    assert output in ("scalar 5 ('cpu',)\n7\n", "scalar 5 ('cpu', 'cuda')\n7\n")


def test_a_bad_thread_count_is_refused():
    with pytest.raises(ValueError, match="cannot use -1 threads"):
        logaddexp.set_num_threads(-1)


@pytest.mark.parametrize("name", ["LOGADDEXP_ISA", "LOGADDEXP_NUM_THREADS"])
def test_a_bad_variable_stops_the_import(name):
    assert f'{name} is "many"; the choices' in python("import logaddexp", **{name: "many"}).stderr


def test_numpy_alone_is_enough():
    code = """
import sys
sys.modules["torch"] = sys.modules["ml_dtypes"] = None
from logaddexp import logaddexp
print(logaddexp(1, 2))
"""
    assert float(python(code).stdout) == 2.313261687518222834
