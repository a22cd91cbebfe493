"""The switch in PyTorch."""

import copy
import io
import itertools
import pickle
import re
import warnings
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from reference import mp, mpf
from torch import logsumexp as taken_by_name
from torch import nn
from torch.overrides import TorchFunctionMode
from torch.utils.checkpoint import checkpoint

import logaddexp

X, Y = torch.tensor([-0.5, -0.9327521295671886], dtype=torch.float64)
PAIR = torch.stack([X, Y])
TOTAL = mp.log(mp.exp(X.item()) + mp.exp(Y.item()))
Z = torch.tensor(-1.771553303163612, dtype=torch.float64)
TOTAL2 = mp.log(mpf(2) ** X.item() + mpf(2) ** Z.item(), 2)
LOGITS, LABEL = torch.tensor([[0, -50]], dtype=torch.float64), torch.tensor([0])
WIDE = F.pad(LOGITS, (0, 1100), value=-torch.inf)
LOSS = mp.log1p(mp.exp(-50))

CALLS = {
    "logaddexp": (lambda: torch.logaddexp(X, Y), TOTAL),
    "Tensor.logaddexp": (lambda: X.logaddexp(other=Y), TOTAL),
    "logaddexp2": (lambda: torch.logaddexp2(X, Z), TOTAL2),
    "Tensor.logaddexp2": (lambda: X.logaddexp2(Z), TOTAL2),
    "logsumexp": (lambda: torch.logsumexp(input=PAIR, axis=0), TOTAL),
    "Tensor.logsumexp": (lambda: PAIR.logsumexp((0,), True), TOTAL),
    "special.logsumexp": (lambda: torch.special.logsumexp(PAIR, 0), TOTAL),
    "by name": (lambda: taken_by_name(nn.Parameter(PAIR), 0), TOTAL),
    "logcumsumexp": (lambda: torch.logcumsumexp(PAIR, 0)[1], TOTAL),
    "Tensor.logcumsumexp": (lambda: torch.Tensor.logcumsumexp(PAIR, 0)[1], TOTAL),
    "log_softmax": (lambda: torch.log_softmax(LOGITS.float(), 1, torch.float64)[0, 0], -LOSS),
    "special.log_softmax": (lambda: torch.special.log_softmax(LOGITS, 1)[0, 0], -LOSS),
    "F.log_softmax": (lambda: F.log_softmax(LOGITS, -1)[0, 0], -LOSS),
    "LogSoftmax": (lambda: nn.LogSoftmax(1)(LOGITS)[0, 0], -LOSS),
    "cross_entropy": (lambda f=F.cross_entropy: f(LOGITS, LABEL), LOSS),
    "CrossEntropyLoss": (lambda: nn.CrossEntropyLoss()(WIDE, LABEL), LOSS),
}


@pytest.mark.parametrize(("call", "exact"), CALLS.values(), ids=CALLS)
def test_results_are_correctly_rounded_only_while_it_is_on(call, exact):
    before = call().item()
    with logaddexp.patch():
        assert call().item() == float(exact) != before
        with torch.device("cpu"):  # a function mode
            assert call().item() == float(exact)
    assert call().item() == before


LOSSES = {
    "log_softmax": lambda x: -x.log_softmax(1)[0, 0],
    "cross_entropy": lambda x: F.cross_entropy(x, LABEL),
}


@pytest.mark.parametrize("logits", [LOGITS, WIDE], ids=["narrow", "wide"])
@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_the_input_may_be_overwritten_before_the_backward_pass(loss, logits):
    leaf = logits.clone().requires_grad_()
    with logaddexp.patch():
        x = leaf * 1
        value = loss(x)
        x.zero_()
        value.backward()
    share = float(1 / (1 + mp.exp(50)))  # for which PyTorch gives the first logit 0
    assert leaf.grad[0, :2].tolist() == pytest.approx([-share, share], rel=1e-14, abs=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("classes", "is_weighted"), [(7, False), (7, True), (1100, True)])
def test_no_batch_changes_a_bit_of_cross_entropy(classes, is_weighted, dtype):
    generator = torch.Generator().manual_seed(0)
    rows = torch.randn(40, classes, dtype=dtype, generator=generator)
    weight = torch.rand(classes, dtype=dtype, generator=generator) if is_weighted else None
    labels = torch.arange(40) % 7

    def run(x, target):
        losses = F.cross_entropy(x.requires_grad_(), target, weight, reduction="none")
        return losses, *torch.autograd.grad(losses.sum(), x)

    with logaddexp.patch():
        alone = map(torch.stack, zip(*map(run, rows, labels), strict=True))
        in_columns = [each[0].t() for each in run(rows.T[None], labels[None])]
        for found in zip(run(rows, labels), alone, in_columns, strict=True):
            assert torch.equal(found[0], found[1]) and torch.equal(found[0], found[2])


@pytest.mark.parametrize("masked", [1, 1100])
def test_a_masked_target_of_weight_0_adds_nothing(masked):
    rows = F.pad(LOGITS, (0, masked), value=-torch.inf).repeat(2, 1)
    weight = F.pad(torch.ones(2, dtype=torch.float64), (0, masked))
    with logaddexp.patch():
        assert F.cross_entropy(rows, torch.tensor([0, 2]), weight).item() == float(LOSS)


def test_a_bound_method_keeps_its_description_and_pickles_without_us():
    cloudpickle = pytest.importorskip("cloudpickle")
    before = PAIR.logsumexp
    with logaddexp.patch():
        method = PAIR.logsumexp
        assert method.__doc__ == before.__doc__
        saved = pickle.dumps(method), cloudpickle.dumps(method), cloudpickle.dumps(torch.logsumexp)
    assert not any(b"logaddexp" in each for each in saved)
    assert pickle.loads(saved[0])(0) == pickle.loads(saved[1])(0) == before(0)


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_derivatives_of_every_kind_work(loss):
    x = torch.randn(1, 3, dtype=torch.float64, requires_grad=True)
    with logaddexp.patch():
        torch.autograd.gradcheck(loss, x, check_forward_ad=True, check_batched_grad=True)
        torch.autograd.gradgradcheck(loss, x, check_fwd_over_rev=True, check_batched_grad=True)
        with torch.device("cpu"):
            checkpoint(loss, x, use_reentrant=False).backward()
        torch.testing.assert_close(x.grad, torch.func.grad(loss)(x))


class Subclass(torch.Tensor):
    pass


def tensors():
    table = torch.tensor([[1.0, 2, 0], [0, 3, 1]])
    types = torch.half, torch.bfloat16, torch.double, torch.cfloat, torch.int64, torch.bool
    yield from (table.to(dtype) for dtype in types)
    yield from (table, table.T, table[0], table[0, 0], table[:0], table[:, :0], nn.Parameter(table))
    yield torch.arange(24.0).reshape(2, 3, 2, 2).to(memory_format=torch.channels_last) / 8
    yield from (table.as_subclass(Subclass), table.to("meta"), table.to_sparse(), 1.5, None)
    yield from (table.repeat(1, 400), torch.complex(table, table).conj().imag)
    if hasattr(table, "refine_names"):  # until PyTorch removed them
        yield table.refine_names("row", "column")


def outcome(call):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return call()
        except Exception as error:
            return error


def check_all_alike(calls):
    expected = list(map(outcome, calls))
    with logaddexp.patch():
        for call, before in zip(calls, expected, strict=True):
            found = outcome(call)
            assert type(found) is type(before), call
            if isinstance(before, Exception):
                # Of two bad targets, PyTorch's threads may name either.
                assert re.sub(r"\d", "", str(found)) == re.sub(r"\d", "", str(before)), call
                continue
            assert found.requires_grad == before.requires_grad, call
            assert found._is_view() <= before._is_view(), call
            assert found.is_sparse or found.is_contiguous() >= before.is_contiguous(), call
            if hasattr(before, "names"):
                assert found.names == before.names, call
                if any(before.names):
                    found, before = found.rename(None), before.rename(None)
            bound = 2e-2 if before.dtype.itemsize == 2 else 1e-5
            options = {"rtol": bound, "atol": bound, "equal_nan": True}
            torch.testing.assert_close(found, before, **options, msg=str(call))


def by_name(name, *arguments, **keywords):
    return getattr(torch, name)(*arguments, **keywords)


@pytest.mark.parametrize("name", ["logsumexp", "logcumsumexp", "log_softmax"])
def test_types_shapes_and_errors_stay_on_rows(name):
    dims = [0, -1, 1, 2, -3, None, (0, 1), [0], (), (0, 0), True, 0.0, torch.tensor(0)]
    options = [{}, *({"dim": dim} for dim in dims), {"axis": 0}, {"dim": 0, "axis": 0}]
    others = {"keepdim": [True, 1], "keepdims": [True], "mode": ["fast"], "out": [None]}
    others["dtype"] = [torch.double, torch.half, torch.int32, float, None]
    options += [{"dim": 0, key: value} for key, values in others.items() for value in values]
    check_all_alike([partial(by_name, name, x, **own) for x in tensors() for own in options])


def test_they_stay_on_pairs():
    pairs = itertools.product(tensors(), tensors())
    check_all_alike([partial(by_name, "logaddexp", x, y) for x, y in pairs])
    with logaddexp.patch():
        out = torch.empty(0, dtype=torch.float64)
        assert torch.logaddexp(PAIR, PAIR, out=out) is out and out.shape == (2,)


@pytest.mark.parametrize("is_autocast", [False, True])
def test_they_stay_in_cross_entropy(is_autocast):
    labels = torch.tensor([2, 0])
    targets = [labels, labels.int(), labels.byte(), labels[0], labels[:1], labels[:0], [2, 0]]
    targets += [labels + 2000, labels - 1, torch.full((2,), -100), labels[:, None]]
    targets += [torch.full((2, 3), 1 / 3), torch.ones(2, 2, 2).long(), labels.as_subclass(Subclass)]
    weights = torch.tensor([1.0, 2, 3])
    options = [{"reduction": reduction} for reduction in ("none", "sum", "all")]
    options += [
        {"weight": w} for w in (weights, weights.double(), weights[:2], weights.repeat(400))
    ]
    options += [{"ignore_index": 2}, {"label_smoothing": 0.1}, {"reduce": False}]
    inputs = list(tensors())[: 3 if is_autocast else None]  # autocast depends on the type alone
    cases = [(x, target, {}) for x in inputs for target in targets]
    cases += [(x, labels, own) for x in inputs for own in options]
    calls = [partial(F.cross_entropy, x, target, **own) for x, target, own in cases]
    for name in ("logsumexp", "logcumsumexp", "log_softmax"):
        calls += [partial(by_name, name, x, 0) for x in inputs]
    with torch.autocast("cpu", enabled=is_autocast):
        check_all_alike(calls)


class Names(TorchFunctionMode):
    def __init__(self):
        self.table = {torch.logsumexp: "function", torch.Tensor.logsumexp: "method"}

    def __torch_function__(self, func, types, args=(), kwargs=None):
        return self.table[func], func is torch.logsumexp or func is torch.Tensor.logsumexp


def test_overrides_recognise_the_functions():
    early = Names()
    with logaddexp.patch():
        late = Names()
        for mode in (early, late):
            with mode:
                found = torch.logsumexp(PAIR, 0), PAIR.logsumexp(0)
            assert found == (("function", True), ("method", True))
    with late:
        assert torch.logsumexp(PAIR, 0) == ("function", True)


@pytest.mark.skipif(not hasattr(torch.overrides, "redispatch_function"), reason="an older PyTorch")
def test_overrides_may_redispatch():
    class Tensor(torch.Tensor):
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            return torch.overrides.redispatch_function(func, types, args, kwargs)

    class Mode(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            with self:
                return torch.overrides.redispatch_function(func, types, args, kwargs)

    def run():
        other = PAIR.as_subclass(Tensor)
        results = [PAIR.logaddexp(other), torch.logaddexp(PAIR, other), other.log_softmax(0)]
        with Mode():
            return [*results, PAIR.log_softmax(0), torch.logsumexp(PAIR, 0)]

    expected = run()
    with logaddexp.patch():
        torch.testing.assert_close(run(), expected)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.total, self.loss = torch.logsumexp, nn.CrossEntropyLoss()

    def forward(self, x, labels):
        y = torch.logaddexp(F.log_softmax(x, 1), torch.special.log_softmax(x, 0))
        return self.loss(y.logcumsumexp(1), labels) + self.total(y, 1)


def test_a_method_that_is_called_through_its_class_compiles():
    compiled = torch.compile(
        lambda x: torch.Tensor.logsumexp(x, 0), backend="eager", fullgraph=True
    )
    with logaddexp.patch():
        assert compiled(LOGITS[0]).item() == pytest.approx(float(LOSS))


def reloaded(script):
    file = io.BytesIO()
    torch.jit.save(script, file)
    return torch.jit.load(io.BytesIO(file.getvalue()))


TOOLS = {
    "compile": lambda model, _: torch.compile(model, backend="aot_eager", fullgraph=True),
    "export": lambda model, inputs: torch.export.export(model, inputs).module(),
    "fx": lambda model, _: pickle.loads(pickle.dumps(torch.fx.symbolic_trace(model))),
    "script": lambda model, _: reloaded(torch.jit.script(model)),
    "trace": lambda model, inputs: reloaded(torch.jit.trace(model, inputs)),
    "pickle": lambda model, _: pickle.loads(pickle.dumps(model)),
    "deepcopy": lambda model, _: copy.deepcopy(model),
}


@pytest.mark.parametrize("name", TOOLS)
def test_models_can_be_compiled_and_saved(name):
    if name in ("script", "trace") and not hasattr(torch.jit, name):
        pytest.skip("this PyTorch has no TorchScript")
    inputs = torch.randn(2, 3), torch.tensor([2, 0])
    expected = Model()(*inputs)
    with logaddexp.patch():
        made = TOOLS[name](Model(), inputs)
        torch.testing.assert_close(made(*inputs), expected)
    assert torch.equal(made(*inputs), expected)
    assert "ops.logaddexp" not in getattr(made, "code", "")
