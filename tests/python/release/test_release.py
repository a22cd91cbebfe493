"""What releases edb437a and c28ca53 offered is still there, and their files still load."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from reference import LOGADDEXP, LOGADDEXP2
from torch.testing import assert_close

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
    assert function(input=a, other=b, out=out, mode="accurate") is out
    assert out == function(a, b) == function(a, other=b, out=None)


PAIR, PAIR_GRADIENTS = "Tensor x, Tensor y", "bool want_x, bool want_y) -> (Tensor, Tensor)"
SCAN_DERIVATIVE = "(Tensor vector, Tensor x, int dim, bool reverse) -> Tensor"
SCHEMAS = {
    "logaddexp": f"({PAIR}, bool base2, bool fast) -> Tensor",
    "logaddexp_backward": f"(Tensor grad, {PAIR}, bool base2, {PAIR_GRADIENTS}",
    "logsubexp": f"({PAIR}, bool fast) -> Tensor",
    "logsubexp_backward": f"(Tensor grad, {PAIR}, {PAIR_GRADIENTS}",
    "logsumexp": "(Tensor x, int[] dims, ScalarType dtype, bool fast) -> Tensor",
    "logsumexp_backward": "(Tensor grad, Tensor x, int[] dims) -> Tensor",
    "weighted_logsumexp": "(Tensor x, Tensor b, int[] dims, ScalarType dtype) -> (Tensor, Tensor)",
    "weighted_logsumexp_backward": (
        "(Tensor grad, Tensor x, Tensor b, int[] dims, bool want_x, bool want_b)"
        " -> (Tensor, Tensor)"
    ),
    "logcumsumexp": "(Tensor x, int dim, bool reverse, ScalarType dtype) -> Tensor",
    "logcumsumexp_backward": SCAN_DERIVATIVE,
    "logcumsumexp_tangent": SCAN_DERIVATIVE,
    "logmatmulexp": "(Tensor a, Tensor b, ScalarType dtype) -> Tensor",
    "logmatmulexp_backward": (
        "(Tensor grad, Tensor a, Tensor b, bool want_a, bool want_b) -> (Tensor, Tensor)"
    ),
}


@pytest.mark.parametrize("name", SCHEMAS)
def test_schemas(name):
    schema = getattr(torch.ops.logaddexp, name).default._schema
    assert str(schema) == f"logaddexp::{name}{SCHEMAS[name]}"


def test_pickled_functions_load():
    """The file is pickle.dumps of the same list, by c28ca53."""
    front = pytest.importorskip("logaddexp.jax")
    names = ["logaddexp", "logaddexp2", "logsubexp", "logsumexp", "logcumsumexp", "logmatmulexp"]
    expected = [getattr(each, n) for each in (logaddexp, logaddexp.torch, front) for n in names]
    expected += [getattr(fast, name) for name in names[:3]]
    assert pickle.loads((HERE / "functions.pickle").read_bytes()) == expected


@pytest.mark.skipif(torch.__version__ < "2.16", reason="a later PyTorch saved it")
def test_a_program_with_every_operator_loads():
    """By c28ca53. It returns each operator's results by name, for the last dim."""
    x, y, grad = torch.rand(3, 2, 2, dtype=torch.float64)
    x += 1
    found = torch.export.load(HERE / "operators.pt2").module()(x, y, grad)
    expected = {}
    for name, formula, operands in [
        ("logaddexp", lambda x, y: (x.exp() + y.exp()).log(), (x, y)),
        ("logsubexp", lambda x, y: (x.exp() - y.exp()).log(), (x, y)),
        ("logsumexp", lambda x: x.exp().sum(1, True).log(), (x,)),
        ("weighted_logsumexp", lambda x, b: (b * x.exp()).sum(1, True).log(), (x, y)),
        ("logmatmulexp", lambda a, b: (a.exp() @ b.exp()).log(), (x, y)),
        ("logcumsumexp", lambda x: x.exp().cumsum(1).log(), (x,)),
    ]:
        expected[name], pull_back = torch.func.vjp(formula, *operands)
        gradients = pull_back(grad[:, : expected[name].shape[1]])
        expected[f"{name}_backward"] = gradients if len(gradients) > 1 else gradients[0]
    expected["logcumsumexp_tangent"] = (grad * x.exp()).cumsum(1) / x.exp().cumsum(1)
    expected["weighted_logsumexp"] = expected["weighted_logsumexp"], torch.ones_like(x[:, :1])
    assert found.keys() == SCHEMAS.keys()
    assert_close(found, expected)


def test_pickled_ufuncs_load():
    """The file is pickle.dumps(UFUNCS, protocol=0), by edb437a."""
    assert pickle.loads((HERE / "ufuncs.pickle").read_bytes()) == UFUNCS


def test_an_exported_program_loads():
    """By edb437a on PyTorch 2.10: logaddexp, fast logaddexp2 and the latter's gradients."""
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
