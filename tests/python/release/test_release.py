"""What release edb437a offered is still there, and the files that it wrote still load."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from reference import LOGADDEXP, LOGADDEXP2

import logaddexp
import logaddexp.torch
from logaddexp import fast

HERE = Path(__file__).parent
UFUNCS = [logaddexp.logaddexp, logaddexp.logaddexp2, fast.logaddexp, fast.logaddexp2]


@pytest.mark.parametrize(
    ("module", "names"),
    [
        (logaddexp, {"Info", "fast", "info", "logaddexp", "logaddexp2", "set_num_threads"}),
        (fast, {"logaddexp", "logaddexp2"}),
        (logaddexp.torch, {"logaddexp", "logaddexp2"}),
    ],
)
def test_names(module, names):
    assert names <= set(module.__all__) <= set(dir(module))


def test_settings():
    assert logaddexp.Info._fields[:4] == ("version", "isa", "threads", "backends")
    assert logaddexp.info().version == logaddexp.__version__
    logaddexp.set_num_threads(count=3)


@pytest.mark.parametrize("ufunc", UFUNCS)
def test_ufuncs(ufunc):
    assert {"ee->e", "ff->f", "dd->d", "gg->g"} <= set(ufunc.types)
    assert ufunc.identity == -np.inf


@pytest.mark.parametrize("function", [logaddexp.torch.logaddexp, logaddexp.torch.logaddexp2])
def test_keywords(function):
    a, b, out = torch.tensor([1.0]), torch.tensor([2.0]), torch.empty(1)
    assert function(x=a, y=b, out=out, mode="accurate") is out
    assert out == function(a, b) == function(a, y=b, out=None)


def test_schemas():
    operators = torch.ops.logaddexp
    assert str(operators.logaddexp.default._schema) == (
        "logaddexp::logaddexp(Tensor x, Tensor y, bool base2, bool fast) -> Tensor"
    )
    assert str(operators.logaddexp_backward.default._schema) == (
        "logaddexp::logaddexp_backward(Tensor grad, Tensor x, Tensor y, "
        "bool base2, bool want_x, bool want_y) -> (Tensor, Tensor)"
    )


def test_pickled_ufuncs_load():
    """The file is pickle.dumps(UFUNCS, protocol=0)."""
    assert pickle.loads((HERE / "ufuncs.pickle").read_bytes()) == UFUNCS


def test_an_exported_program_loads():
    """Saved with PyTorch 2.10. It returns logaddexp, fast logaddexp2 and the latter's gradients."""
    x, y = torch.tensor([[0.5, -3], [1, -20]])
    base_e, base_2, *gradients = torch.export.load(HERE / "program.pt2").module()(x, y)
    for i, pair in enumerate(zip(x.tolist(), y.tolist(), strict=True)):
        LOGADDEXP.check(*pair, base_e[i], np.float32)
        LOGADDEXP2.check(*pair, base_2[i], np.float32, fast=True)
        expected = [LOGADDEXP2.derivative(*pair, [variable]) for variable in (0, 1)]
        assert [g[i].item() for g in gradients] == pytest.approx(expected, 1e-6, 0)


def test_an_exported_program_can_be_differentiated():
    program = torch.export.load(HERE / "program.pt2").module()
    x, y = torch.tensor([[0.5, -3], [1, -20]])
    for jacobian in (torch.func.jacrev, torch.func.jacfwd):
        slopes = jacobian(lambda x: program(x, y)[0])(x).diagonal()
        torch.testing.assert_close(slopes, torch.sigmoid(x - y))
