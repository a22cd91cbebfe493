"""Turning the switch on and off, and python -m logaddexp."""

import re
import subprocess
import sys
import types
import zipfile
from multiprocessing.process import BaseProcess

import numpy as np
import pytest
import scipy.special
import torch
from reference import mp

import logaddexp

# The sum is nearly 1, so NumPy loses most of the digits of its logarithm.
X, Y = -0.5, -0.9327521295671886
IS_ON = f"np.logaddexp({X}, {Y}) == {float(mp.log(mp.exp(X) + mp.exp(Y)))}"


def is_on():
    return eval(IS_ON)


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


def test_calls_nest():
    logaddexp.unpatch()  # does nothing
    assert not is_on()
    logaddexp.patch()
    with pytest.raises(KeyError), logaddexp.patch():
        raise KeyError
    assert is_on()
    logaddexp.unpatch()
    assert not is_on()


def test_everything_is_put_back(monkeypatch):
    def state():
        functions = scipy.special.logsumexp, torch.nn.functional.cross_entropy
        owners = torch, torch.special, torch.Tensor, np.logaddexp, BaseProcess, *functions
        attributes = [{name: id(each) for name, each in vars(o).items()} for o in owners]
        return attributes, [(f.__code__, f.__kwdefaults__) for f in functions], [*sys.meta_path]

    before, original = state(), torch.logsumexp
    latecomer = types.ModuleType("latecomer")
    with logaddexp.patch():
        assert state() != before
        monkeypatch.setitem(sys.modules, "latecomer", latecomer)
        latecomer.total = kept = torch.logsumexp
    assert state() == before and latecomer.total is original
    x = torch.tensor([X, Y], dtype=torch.float64)
    assert kept(x, 0) == original(x, 0)


def test_packages_are_patched_when_they_are_imported_and_not_before(tmp_path):
    code = f"""
import importlib.util, sys, numpy as np, logaddexp
assert not {IS_ON}
logaddexp.patch()
assert importlib.util.find_spec("torch").loader.is_package("torch")
assert not {{"scipy", "torch", "jax", "multiprocessing"}} & set(sys.modules)
import logaddexp.torch  # which is still running when it has imported PyTorch
from scipy.special import log_softmax
from torch import log_softmax as of_tensor, tensor, __loader__
assert log_softmax([0, -50.0])[0] < 0 and of_tensor(tensor([0, -50.0]), 0)[0] < 0
assert type(__loader__).__name__ == "SourceFileLoader"
"""
    run = python(tmp_path, "-c", code)
    assert run.returncode == 0, run.stderr


def test_a_pytorch_that_is_too_old_still_imports(tmp_path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("logsumexp = max")
    code = "import logaddexp; logaddexp.patch(); import torch; assert torch.logsumexp is max"
    run = python(tmp_path, "-c", code)
    assert run.returncode == 0 and "leaves torch unpatched" in run.stderr, run.stderr


PROGRAM = """
import atexit, pickle, sys
class Kind: pass
atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Kind()))) is Kind))
print(sys.argv, sys.path[:2], __name__, __file__, __package__, __spec__ and __spec__.name)
print(type(__loader__).__name__, sorted(set(globals()) - {"__annotations__"}))
sys.exit(3)
"""


@pytest.mark.parametrize("command", ["app/__main__.py", "app", "app.zip", "-m app"])
def test_a_program_sees_what_python_would_show_it(tmp_path, command):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/__main__.py").write_text(PROGRAM)
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.writestr("__main__.py", PROGRAM)
    words = [*command.split(), "--report", "--", "-m", "a b"]
    found, expected = python(tmp_path, "-m", "logaddexp", *words), python(tmp_path, *words)
    assert (found.returncode, found.stdout, found.stderr) == (3, expected.stdout, "")


@pytest.mark.parametrize(
    ("command", "code"),
    [("app.py", "raise KeyboardInterrupt"), ("app.py", "x = ("), ("-m app", "1 / 0")],
)
def test_a_program_fails_as_it_would_in_python(tmp_path, command, code):
    (tmp_path / "app.py").write_text(code)
    words = command.split()
    found, expected = python(tmp_path, "-m", "logaddexp", *words), python(tmp_path, *words)
    assert (found.returncode, found.stderr) == (expected.returncode, expected.stderr)


@pytest.mark.parametrize(
    ("words", "message"),
    [("", "name a script"), ("absent.py", "no file 'absent.py'"), ("--fast x", "unrecognized")],
)
def test_a_bad_command_is_explained(tmp_path, words, message):
    run = python(tmp_path, "-m", "logaddexp", *words.split())
    assert run.returncode == 2 and message in run.stderr


def test_workers_and_their_workers_inherit_the_switch(tmp_path):
    (tmp_path / "program.py").write_text(f"""
import multiprocessing, numpy as np
class Answer(int): pass
def ask(): return Answer({IS_ON})
def tell(depth):
    if not depth: return print(ask(), flush=True)
    child = multiprocessing.get_context("spawn").Process(target=tell, args=[depth - 1])
    child.start()
    child.join()
if __name__ == "__main__":
    tell(2)
    for method in ("fork", "forkserver"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(ask))
""")
    run = python(tmp_path, "-m", "logaddexp", "program.py")
    assert run.stdout == "1\n1\n1\n", run.stderr


def test_the_report_says_what_was_served_and_why_not(tmp_path):
    (tmp_path / "program.py").write_text("""
import numpy as np
for _ in range(1200): np.logaddexp(1.0, 2.0)
np.logaddexp2(np.longdouble(1), 2)
for _ in range(2): np.logaddexp.accumulate(np.zeros(1_000_000))
np.logaddexp.reduce([])
np.logaddexp.reduce(np.ones(3), 4)
""")
    run = python(tmp_path, "-m", "logaddexp", "--report", "program.py")
    assert run.returncode == 1 and "AxisError" in run.stderr
    rows = re.findall(r"^numpy\.(\S+) +(\S+) +(\S+)  (.*)", run.stderr, re.MULTILINE)
    assert {(name, calls, outcome) for name, calls, _, outcome in rows} == {
        ("logaddexp", "1,200", "served by logaddexp"),
        ("logaddexp2", "1", f"passed on: {np.dtype(np.longdouble)} input"),
        ("logaddexp.accumulate", "2", "served by logaddexp"),
        ("logaddexp.reduce", "1", "passed on: empty input"),
        ("logaddexp.reduce", "1", "passed on: other arguments"),
    }
    seconds = [float(row[2]) for row in rows]
    assert seconds == sorted(seconds, reverse=True) and seconds[0] > 0
