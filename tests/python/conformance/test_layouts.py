"""Strides, broadcasting and promotion. The result's shape and type follow the host's logaddexp."""

import math

import numpy as np
import torch
from front_ends import FLOATS
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from ml_dtypes import bfloat16
from reference import OPERATIONS

import logaddexp.torch


def test_bits_do_not_depend_on_strides_or_threads(front, op, dtype):
    x, y = op.ordered(*np.random.default_rng(0).standard_normal((2, 300_000)).astype(dtype))
    whole = front(op, x, y)
    steps = (slice(None, None, step) for step in front.steps[1:])
    for part in (*steps, slice(1, None, 3), slice(70_001, 70_018)):
        assert front(op, x[part], y[part]).tobytes() == whole[part].tobytes()


def test_either_operand_may_be_broadcast_or_transposed(front, op, dtype):
    x, y = np.random.default_rng(0).standard_normal((2, 70, 70)).astype(dtype)
    for view in (lambda a: a[:1, :1], lambda a: a[0], lambda a: a[:, :1], np.transpose):
        for operands in ((view(x), y), (x, view(y))):
            dense = (np.array(a, order="C") for a in np.broadcast_arrays(*operands))
            results = front(op, *operands), front(op, *dense)
            np.testing.assert_array_equal(*(result.astype(float) for result in results))


NUMPY_TYPES = st.sampled_from(
    [*FLOATS.values(), np.longdouble, bool, np.int8, np.uint16, np.int64, ">f4"]
)


@given(
    shapes=arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0),
    dtypes=st.tuples(NUMPY_TYPES, NUMPY_TYPES),
    order=st.sampled_from("CF"),
    number=st.sampled_from([None, 1, 0.5]),
)
def test_shapes_and_types_are_numpys(op, ufunc, shapes, dtypes, order, number):
    x, y = (
        (np.arange(math.prod(shape)) % 5).reshape(shape).astype(dtype, order=order)
        for shape, dtype in zip(shapes.input_shapes, dtypes, strict=True)
    )
    y = y if number is None else number
    result, model = ufunc(x, y), np.logaddexp(x, y)
    if number is not None and x.dtype == bfloat16:  # np.logaddexp widens this in older versions
        model = np.logaddexp(x, bfloat16(number))
    assert type(result) is type(model)
    assert (result.dtype, result.shape, result.strides) == (model.dtype, model.shape, model.strides)
    np.testing.assert_allclose(result.astype(float), op.roughly(x, y), rtol=0.01)


@st.composite
def tensors(draw, shape, dtype):
    """Permuted, sliced or expanded."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, 2, 0])) for _ in shape]
    strides, size = [0] * len(shape), 1
    for axis in order:
        strides[axis] = size * steps[axis]
        size *= max(shape[axis] * steps[axis], 1)
    return torch.linspace(0, 3, size).to(dtype).as_strided(shape, strides)


@settings(max_examples=600)
@given(
    st.sampled_from(OPERATIONS),
    arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=4),
    st.data(),
)
def test_shapes_types_and_strides_are_pytorchs(op, shapes, data):
    function = getattr(logaddexp.torch, op.name)
    x_type = data.draw(st.sampled_from(list(FLOATS)))
    y_type = data.draw(st.just(x_type) | st.sampled_from([*FLOATS, torch.int64, torch.bool]))
    x = data.draw(tensors(shapes.input_shapes[0], x_type))
    y = data.draw(tensors(shapes.input_shapes[1], y_type))
    result, model = function(x, y), torch.logaddexp(x, y)
    assert (result.dtype, result.shape) == (model.dtype, model.shape)
    expected = op.roughly(*(t.to(model.dtype).double().numpy() for t in (x, y)))
    tolerance = 4 * torch.finfo(model.dtype).eps
    np.testing.assert_allclose(result.double().numpy(), expected, tolerance, tolerance)
    assert function(x.to("meta"), y.to("meta")).shape == model.shape
    if result.numel():
        moving = [axis for axis, extent in enumerate(result.shape) if extent > 1]
        with torch._subclasses.FakeTensorMode() as mode:
            fake = function(mode.from_tensor(x), mode.from_tensor(y))
        for other in (model, fake):
            assert [result.stride(i) for i in moving] == [other.stride(i) for i in moving]
