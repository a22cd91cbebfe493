"""Settings, and what the package needs."""

import os
import subprocess
import sys

import pytest
import torch

import logaddexp


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_info_follows_the_settings():
    code = "import logaddexp as l; print(*l.info()[1:]); l.set_num_threads(7); print(l.info()[2])"
    output = python(code, LOGADDEXP_ISA="scalar", LOGADDEXP_NUM_THREADS="5").stdout
    assert output in ("scalar 5 ('cpu',)\n7\n", "scalar 5 ('cpu', 'cuda')\n7\n")


needs_two_cpus = pytest.mark.skipif(logaddexp.info().threads < 2, reason="there is one CPU")


@needs_two_cpus
@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "1,4"}, 1),
        ({"OMP_NUM_THREADS": "2"}, 2),
        ({"OMP_NUM_THREADS": "1", "LOGADDEXP_NUM_THREADS": "3"}, 3),
    ],
)
def test_openmps_variable_is_obeyed_after_ours(variables, expected):
    assert (
        int(python("import logaddexp as l; print(l.info().threads)", **variables).stdout)
        == expected
    )


@needs_two_cpus
def test_threadpoolctl_is_obeyed_after_our_setting():
    code = """
import logaddexp, threadpoolctl
show = lambda: print(logaddexp.info().threads, end=" ")
with threadpoolctl.threadpool_limits(2):
    show()
    logaddexp.set_num_threads(5)
    show()
logaddexp.set_num_threads(0)
with threadpoolctl.threadpool_limits(2, user_api="logaddexp"):
    pools = threadpoolctl.threadpool_info()
    print([pool["num_threads"] for pool in pools if pool["user_api"] == "logaddexp"])
show()
"""
    assert python(code, OMP_NUM_THREADS="1").stdout == "2 5 [2]\n1 "


@needs_two_cpus
def test_pytorchs_threads_share_the_work_when_they_are_bound():
    code = """
import os, time, torch
from logaddexp.torch import logaddexp
torch.set_num_threads(2)
x = torch.zeros(1 << 22)
start = time.process_time() - time.thread_time()
while time.process_time() - time.thread_time() < start + 0.05 and time.process_time() < 60:
    logaddexp(x, x, out=x)
print(len(os.sched_getaffinity(0)), time.process_time() < 60)
"""
    variables = {"OMP_PROC_BIND": "true", "OMP_PLACES": "threads", "OMP_WAIT_POLICY": "passive"}
    assert python(code, **variables).stdout == "1 True\n"


def test_a_bad_thread_count_is_refused():
    with pytest.raises(ValueError, match="cannot use -1 threads"):
        logaddexp.set_num_threads(-1)
    with pytest.raises(TypeError, match="count must be an integer, not float"):
        logaddexp.set_num_threads(2.0)


def test_a_device_failure_is_a_runtime_error_alone():
    assert logaddexp._native.DeviceError.__bases__ == (RuntimeError,)


@pytest.mark.parametrize("front", ["numpy", "torch"])
def test_python_exits_while_daemon_threads_are_in_calls(front):
    if front == "torch" and torch.__version__ < "2.11":
        pytest.skip("this PyTorch aborts then in its own functions too")
    code = f"""
import threading, time, {front}
import logaddexp{".torch" * (front == "torch")} as ours
x = {front}.zeros((128, 128))
results = []  # PyTorch itself aborts if a thread frees a tensor during the exit
def loop(started, function, *operands):
    while True:
        results.append(function(*operands))
        started.set()
for call in [
    (ours.logaddexp, x, x), (ours.logsumexp, x, 0),
    (ours.logcumsumexp, x, 0), (ours.logmatmulexp, x, x), (ours.softmax, x, 0),
]:
    started = threading.Event()
    threading.Thread(target=loop, args=(started, *call), daemon=True).start()
    started.wait()
class Slow:  # so that each thread asks for the GIL during the exit
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
time.slow = Slow()
"""
    run = python(code)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize("name", ["LOGADDEXP_ISA", "LOGADDEXP_NUM_THREADS"])
def test_a_bad_variable_stops_the_import(name):
    assert f'{name} is "many"; the choices' in python("import logaddexp", **{name: "many"}).stderr


def test_numpy_alone_is_enough():
    code = """
import sys
sys.modules.update(dict.fromkeys(["dask", "jax", "ml_dtypes", "numba", "threadpoolctl", "torch"]))
from logaddexp import logaddexp, logsumexp
print(logsumexp([logaddexp(1, 2)]))
"""
    assert float(python(code).stdout) == 2.313261687518222834
