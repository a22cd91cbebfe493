"""A model that calls us exports as standard operators, which onnxruntime can run."""

import math

import pytest
import torch
from torch.testing import assert_close

import logaddexp.torch as front

onnxruntime = pytest.importorskip("onnxruntime")


class Model(torch.nn.Module):
    def forward(self, x, y):
        return (
            front.logaddexp(x, y),
            front.logaddexp2(x.half(), 0.5),
            front.logsubexp(x, y),
            front.logsumexp(x, 1),
            *front.logsumexp(x, 0, True, b=y.clamp(-2, 2).round(), return_sign=True),
            front.logcumsumexp(x, 0),
            front.logcumsumexp(x, 1, reverse=True),
            front.logmatmulexp(x, y.t()),
            front.log_softmax(x, 1, temperature=0.7),
            front.softmax(x, 0, where=y > 0),
            *front.selective_log_softmax(
                x, torch.where(y[:, 0] > 0, -100, 2), temperature=0.7, return_entropy=True
            ),
            front.softmax_entropy(x, 0),
            front.softmax_kl(x, y),
        )


def operands(rows):
    x, y = torch.randn(2, rows, 5)
    x[0], x[1, :3], y[0, :2] = -math.inf, torch.tensor([500, -200, -1e30]), -math.inf
    return x, y


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("source", ["module", "dynamic program", "TorchScript"])
def test_onnx_export(source, tmp_path):
    model, inputs, path = Model().eval(), operands(3), tmp_path / "model.onnx"
    if source == "dynamic program":
        model = torch.export.export(model, inputs, dynamic_shapes=[{0: torch.export.Dim("n")}] * 2)
    torch.onnx.export(model, inputs, path, input_names=["x", "y"], dynamo=source != "TorchScript")
    x, y = operands(6 if source == "dynamic program" else 3)
    found = onnxruntime.InferenceSession(path).run(None, {"x": x.numpy(), "y": y.numpy()})
    assert_close(list(map(torch.from_numpy, found)), list(Model()(x, y)), equal_nan=True)
