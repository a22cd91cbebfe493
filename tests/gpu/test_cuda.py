"""The CUDA back end on a real GPU, against the CPU's bits and mpmath. run.sh runs this."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
import torch
from reference import OPERATIONS

from logaddexp import torch as front
from logaddexp.torch import logaddexp, logsubexp

# Without a GPU, TEST_DEVICE=cpu tries these tests themselves.
DEVICE = os.environ.get("TEST_DEVICE", "cuda")
DATA = Path(__file__).parent.parent / "data"
DTYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
BITS = {2: torch.int16, 4: torch.int32, 8: torch.int64}

needs_streams = pytest.mark.skipif(DEVICE != "cuda", reason="only CUDA has streams and graphs")


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)
    random.seed(0)


@pytest.fixture(params=OPERATIONS, ids=str)
def op(request):
    return request.param


@pytest.fixture
def function(op):
    return getattr(front, op.name)


def assert_same_bits(actual, expected):
    expected = expected.to(DEVICE)
    bits = BITS[actual.element_size()]
    same = (actual.view(bits) == expected.view(bits)) | (actual.isnan() & expected.isnan())
    assert bool(same.all()), f"{int((~same).sum())} results differ"


def compare(function, x, y, mode="accurate"):
    result = function(x, y, mode=mode)
    assert_same_bits(result, function(x.cpu(), y.cpu(), mode=mode))
    return result


def compare_gradients(function, x, y, grad):
    def gradients(device):
        inputs = [t.detach().to(device).requires_grad_() for t in (x, y)]
        return torch.autograd.grad(function(*inputs), inputs, grad.to(device))

    for actual, expected in zip(gradients(DEVICE), gradients("cpu"), strict=True):
        assert_same_bits(actual, expected)


def hard_pairs(op, dtype, count):
    """Normal, cancelling, far apart, neighbouring, and any bits."""
    uniform = torch.rand(count, dtype=torch.float64, device=DEVICE)
    normal = torch.randn(2, count, dtype=torch.float64, device=DEVICE)
    cancelling = torch.stack([(-op.sign * uniform).log1p(), uniform.log()]) / float(op.ln_base)
    apart = torch.stack([normal[0] * torch.exp(-100 * uniform), -110 * uniform])
    for pairs in (normal, cancelling, apart):
        yield op.ordered(*pairs.to(dtype))
    x = normal[0].to(dtype)
    yield op.ordered(x, (x.view(BITS[dtype.itemsize]) + 1).view(dtype))
    size = (2, count * dtype.itemsize)
    yield torch.randint(256, size, dtype=torch.uint8, device=DEVICE).view(dtype)


@pytest.mark.parametrize("dtype", DTYPES[:2])
def test_exhaustive_16_bit_pairs(function, dtype):
    values = torch.arange(-(2**15), 2**15, device=DEVICE).to(torch.int16).view(dtype)
    for rows in values.split(4096):
        compare(function, rows[:, None], values)


@pytest.mark.parametrize(("dtype", "rounds"), [(torch.float32, 6), (torch.float64, 1)])
def test_exhaustive_samples(op, function, dtype, rounds):
    """A billion pairs of float32."""
    for _ in range(rounds):
        for x, y in hard_pairs(op, dtype, 2**25):
            compare(function, x, y)


@pytest.mark.parametrize(
    ("dtype", "mode"),
    [(torch.float64, "accurate"), (torch.float64, "fast"), (torch.float32, "fast")],
)
def test_bounds(op, function, dtype, mode):
    numpy_type = np.float64 if dtype == torch.float64 else np.float32
    for x, y in hard_pairs(op, dtype, 2**22):
        result = compare(function, x, y, mode)
        for triple in zip(*(t[:1000].tolist() for t in (x, y, result)), strict=True):
            op.check(*triple, numpy_type, mode == "fast")


@pytest.mark.parametrize("dtype", DTYPES)
def test_table_rows(op, function, dtype):
    """They hold the special values, and pairs that need the last stage of rounding."""
    start = f"{str(dtype).removeprefix('torch.')},{'e' if op.ln_base == 1 else 2},"
    lines = [line for table in DATA.glob("*.csv") for line in table.read_text().splitlines()]
    fields = [line.split(",")[3:5] for line in lines if line.startswith(start)]
    bits = np.array([[int(f, 16) for f in row] for row in fields], f"u{dtype.itemsize}")
    x, y = torch.from_numpy(bits.T.copy().view(f"i{dtype.itemsize}")).view(dtype).to(DEVICE)
    compare(function, x, y)
    compare_gradients(function, x, y, torch.ones_like(x))


@pytest.mark.parametrize("dtype", DTYPES)
def test_gradients(op, function, dtype):
    for x, y in hard_pairs(op, dtype, 2**20):
        compare_gradients(function, x, y, torch.randn_like(x))


def random_view(shape, dtype, values):
    """Permuted, stepped and offset at random, and ending where its storage does."""
    order = list(range(len(shape)))
    if random.random() < 0.5:
        random.shuffle(order)
    strides, size = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = size * random.choice([1, 1, 1, 2])
        size += (shape[axis] - 1) * strides[axis]
    offset = random.choice([0, 0, 1, 3])
    storage = values(size + offset).to(DEVICE, dtype)
    return storage.as_strided(shape, strides, offset)


@pytest.mark.parametrize("dtype", DTYPES)
def test_layouts(op, function, dtype):
    def halves(count):  # weights of 0, 1/2 and 1, whose sums are exact in any order
        return 5000.0 * torch.randint(-1, 2, (count,))

    for _ in range(20):
        shape = [random.choice([1, 3, 8, 33, 70]) for _ in range(random.randint(1, 3))]
        shapes = [list(shape), list(shape)]
        for axis in range(len(shape)):
            if random.random() < 0.4:
                random.choice(shapes)[axis] = 1
        x, y = (random_view(s, dtype, torch.randn) for s in shapes)
        out = random_view(shape, dtype, torch.zeros)
        assert_same_bits(function(x, y, out=out), compare(function, x, y))

        x, y = (random_view(s, dtype, halves) for s in shapes)
        if op.sign < 0:  # or nearly every sum would be NaN
            x.add_(15_000)
        grad = random_view(shape, dtype, lambda count: torch.randint(-2, 3, (count,)))
        compare_gradients(function, x, y, grad)


def test_sums_are_the_same_in_every_run():
    x = torch.randn(2**16, 100, device=DEVICE, dtype=torch.float64)
    y = torch.randn(100, device=DEVICE, dtype=torch.float64, requires_grad=True)
    runs = [torch.autograd.grad(logaddexp(x, y).sum(), y)[0] for _ in range(10)]
    assert all(torch.equal(run, runs[0]) for run in runs)
    torch.testing.assert_close(runs[0], torch.sigmoid(y.detach() - x).sum(0), rtol=1e-12, atol=0)


def test_more_than_2_to_the_31_elements():
    column = torch.randn(2**15 + 1, 1, device=DEVICE).half().requires_grad_()
    row = torch.randn(2**16, device=DEVICE).half()
    out = logaddexp(column, row)
    (sums,) = torch.autograd.grad(out, column, row.new_ones(()).expand_as(out))
    for rows in (slice(0, 8), slice(2**14 - 4, 2**14 + 4), slice(-8, None)):
        assert_same_bits(out.detach()[rows], logaddexp(column.detach()[rows].cpu(), row.cpu()))
        expected = torch.sigmoid(column.detach()[rows].double() - row).sum(1, keepdim=True)
        torch.testing.assert_close(sums[rows], expected.half())
    huge = out.detach()
    for other in (huge, huge.view(2**16, -1).t()):
        assert_same_bits(logaddexp(huge, other)[-8:], logaddexp(huge[-8:].cpu(), other[-8:].cpu()))


@needs_streams
def test_forward_and_backward_replay_in_a_graph():
    def step(x, y):
        result = logsubexp(logaddexp(logaddexp(x, y), 0), -1)
        scanned = front.logcumsumexp(front.logmatmulexp(result, x[:64]), 0)
        return result, torch.autograd.grad(front.logsumexp(scanned), y)[0]

    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        x = torch.randn(4096, 64, device=DEVICE)
        y = torch.randn(64, device=DEVICE, requires_grad=True)
        step(x, y)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=side):
        captured = step(x, y)
    with torch.cuda.stream(side):
        x.normal_()
        graph.replay()
        assert all(map(torch.equal, captured, step(x, y)))


@needs_streams
def test_work_waits_on_the_current_stream():
    x = torch.zeros(2**20, device=DEVICE)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        x += 3
        assert front.logaddexp2(x, x).unique().item() == 4


@needs_streams
def test_scratch_memory_is_pytorchs():
    x = torch.randn(2**22, device=DEVICE)
    before = torch.cuda.memory_stats()["allocation.all.allocated"]
    front.logsumexp(x)
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > before + 1


@needs_streams
def test_inductor_with_cuda_graphs():
    def loss(x, y):
        return front.logsumexp(logaddexp(x, y), 1).sum()

    compiled = torch.compile(loss, mode="reduce-overhead", fullgraph=True)
    for _ in range(4):  # warm-up, capture and replays
        x, y = torch.randn(4096, 64, device=DEVICE), torch.randn(64, device=DEVICE).requires_grad_()
        gradients = (torch.autograd.grad(f(x, y), y)[0].clone() for f in (compiled, loss))
        torch.testing.assert_close(*gradients)


def kinds_of_rows(logits, dtype, dim):
    """As they are, normalised, and with the two usual masks."""
    yield logits
    yield logits.log_softmax(dim)
    for mask in (-torch.inf, max(-1e9, torch.finfo(dtype).min)):
        yield logits.masked_fill(logits < 3, mask)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("name", "shape"),
    [("logsumexp", (16, 128_256)), ("log_softmax", (16, 50_257)), ("logcumsumexp", (1, 2**21))],
)
def test_long_rows(dtype, name, shape):
    function = getattr(front, name)
    for values in kinds_of_rows(3 * torch.randn(shape, dtype=torch.float64), dtype, 1):
        x = values.to(dtype)
        assert_same_bits(function(x.to(DEVICE), 1), function(x, 1))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(3, 5), (300, 1031), (100_000, 3), (4096, 64), (2, 300_000)])
@pytest.mark.parametrize("dim", [0, 1])
def test_sums_and_scans(dtype, shape, dim):
    logits = 3 * torch.randn(shape, dtype=torch.float64)
    weights = torch.randn(shape[1]).to(dtype)
    calls = [
        lambda x, b: front.logsumexp(x, dim),
        lambda x, b: front.logsumexp(x, dim, b=b, return_sign=True)[0],
        lambda x, b: front.logcumsumexp(x, dim, reverse=True),
        lambda x, b: front.log_softmax(x, dim, where=b > -1, temperature=0.7),
        lambda x, b: front.softmax(x, dim),
    ]
    for values in kinds_of_rows(logits, dtype, dim):
        for call in calls:
            found = []
            for device in (DEVICE, "cpu"):
                inputs = [t.to(device, dtype).detach().requires_grad_() for t in (values, weights)]
                result = call(*inputs)
                gradients = torch.autograd.grad(
                    result, inputs, torch.ones_like(result), materialize_grads=True
                )
                found.append((result.detach(), [g.cpu() for g in gradients]))
            assert_same_bits(found[0][0], found[1][0])
            torch.testing.assert_close(found[0][1], found[1][1], equal_nan=True)


@pytest.mark.parametrize("dtype", DTYPES[:3])
@pytest.mark.parametrize("spread", [1, 3000])
def test_matrix_products(dtype, spread):
    operands = [(spread * torch.randn(shape)).to(dtype) for shape in [(3, 40, 70), (70, 50)]]
    found = []
    for device in (DEVICE, "cpu"):
        inputs = [t.detach().to(device).requires_grad_() for t in operands]
        result = front.logmatmulexp(*inputs)
        gradients = torch.autograd.grad(result, inputs, torch.ones_like(result))
        found.append((result.detach(), [g.cpu() for g in gradients]))
    assert_same_bits(found[0][0], found[1][0])
    torch.testing.assert_close(found[0][1], found[1][1])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(1000, 8), (300, 1031), (6, 128256)])
def test_tokens(dtype, shape):
    logits, other = (3 * torch.randn(2, *shape)).to(dtype)
    index = torch.randint(shape[1], (shape[0], 3))
    index[0] = -100

    def both_passes(device):
        x, y = (t.to(device).requires_grad_() for t in (logits.clone(), other.clone()))
        picked, entropy = front.selective_log_softmax(
            x, index.to(device), temperature=0.7, return_entropy=True
        )
        divergence = front.softmax_kl(x, y)
        gradients = [
            torch.autograd.grad(t.sum(), x, retain_graph=True)[0] for t in (picked, entropy)
        ]
        return (
            picked,
            entropy,
            divergence,
            *gradients,
            *torch.autograd.grad(divergence.sum(), (x, y)),
        )

    found, expected = both_passes(DEVICE), both_passes("cpu")
    assert_same_bits(found[0], expected[0])
    for ours, theirs in zip(found[1:], expected[1:], strict=True):
        torch.testing.assert_close(ours.cpu(), theirs)


@pytest.mark.parametrize("mask", [0, -1e30])
def test_chains(mask):
    def both_passes(device):
        operands = [t.to(device).requires_grad_() for t in (emissions.clone(), transitions.clone())]
        total = front.chain_logsumexp(*operands, lengths=torch.tensor([20, 7, 1], device=device))
        return total, *torch.autograd.grad(total.sum(), operands)

    emissions, transitions = torch.randn(3, 20, 9), torch.randn(9, 9)
    emissions[0, 5, 1:] = emissions[0, 6, :-1] = -torch.inf
    transitions[0, -1] += mask  # which the first sequence cannot avoid
    for ours, theirs in zip(both_passes(DEVICE), both_passes("cpu"), strict=True):
        torch.testing.assert_close(ours.cpu(), theirs)
