"""What subclasses, modes and the profiler see of a call, and what it leaves alone."""

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from logaddexp.torch import logaddexp

OPERATOR = torch.ops.logaddexp.logaddexp.default


def test_subclasses_see_the_operator():
    class Tagged(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            seen.append(function)
            return super().__torch_function__(function, types, args, kwargs)

    seen, x = [], torch.randn(3)
    assert type(logaddexp(x.as_subclass(Tagged), x)) is Tagged
    assert OPERATOR in seen


def test_dispatch_modes_see_the_operator():
    class Log(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **kwargs)

    seen, x = [], torch.randn(3)
    with Log():
        logaddexp(x, x)
    assert seen == [OPERATOR]


def test_function_modes_see_the_call():
    class Log(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append((function, kwargs))
            return function(*args, **kwargs)

    seen, x = [], torch.randn(3)
    with Log():
        result = logaddexp(input=x, other=1, mode="fast")
    assert seen == [(logaddexp, {"mode": "fast"})]
    assert torch.equal(result, logaddexp(x, 1, mode="fast"))


def test_other_objects_can_take_the_call_over(function):
    class Duck:
        @classmethod
        def __torch_function__(cls, *call):
            return call

    duck, x = Duck(), torch.ones(1)
    assert function(x, duck) == (function, (Duck,), (x, duck), {})
    assert function(1, x, out=duck) == (function, (Duck,), (1, x), {"out": duck})


def test_the_profiler_shows_the_operators():
    x, out = torch.randn(3, requires_grad=True), torch.empty(3)
    with torch.profiler.profile() as profile:
        logaddexp(x, x).sum().backward()
        logaddexp(out, 0, out=out)
    names = [event.name for event in profile.events()]
    assert names.count("logaddexp::logaddexp") == 2
    assert names.count("logaddexp::logaddexp_backward") == 1


@pytest.mark.parametrize("call", [logaddexp, lambda x, y: OPERATOR(x, y, False, False)])
def test_a_lazy_copy_stays_lazy(call):
    original = torch.randn(5)
    lazy = torch._lazy_clone(original).requires_grad_()
    result = call(lazy, original)
    result.backward(original)
    assert torch._C._is_cow_tensor(lazy) and torch._C._is_cow_tensor(original)
    assert torch.equal(result, call(original.clone(), original.clone()))


def test_writing_to_a_lazy_copy_spares_the_original():
    original = torch.zeros(5)
    lazy = torch._lazy_clone(original)
    logaddexp(lazy, original, out=lazy)
    assert not original.any()
    assert torch.equal(lazy, logaddexp(original, original))


@pytest.mark.skipif(torch.__version__ < "2.16", reason="Dynamo hides function modes from us")
def test_function_modes_see_a_compiled_call():
    class Replace(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            return args[0] + 100 if function is logaddexp else function(*args, **(kwargs or {}))

    x = torch.zeros(1)
    with Replace():
        assert torch.compile(lambda x: logaddexp(x, x), backend="eager")(x).item() == 100
