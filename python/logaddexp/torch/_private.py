"""The private parts of PyTorch that the operators use. Any may be missing."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

from torch.autograd import forward_ad
from torch.autograd.graph import increment_version

PATHS: list[str] = []  # for the test that removes each


def _find(*paths: str) -> list[Any] | None:
    """All of them, or None."""
    PATHS.extend(paths)
    try:
        return [resolve_name(path) for path in paths]
    except (AttributeError, ImportError):
        return None


# A function and None, or a module's variables and a name; then the value while all is quiet.
Probe = tuple[Any, str | None, object]

_NEVER_QUIET: Probe = (bool, None, "unknown")


def _function(path: str, quiet: object = False) -> Probe:
    found = _find(path)
    return (found[0], None, quiet) if found else _NEVER_QUIET


def _variable(path: str, quiet: object = False) -> Probe:
    module, name = path.split(":")
    return (vars(resolve_name(module)), name, quiet) if _find(path) else _NEVER_QUIET


def _spare() -> Callable[[Any], Any]:
    """Stands a copy in for a copy-on-write tensor, which DLPack would make own its data."""
    if found := _find("torch._C:_has_storage", "torch._C:_is_cow_tensor", "torch:_lazy_clone"):
        has_storage, is_lazy, clone = found
        return lambda tensor: clone(tensor) if has_storage(tensor) and is_lazy(tensor) else tensor
    return lambda tensor: tensor


class OneLevel(NamedTuple):
    """What it takes to record a call for one level of torch.func, as built-in operators do."""

    function: Any
    allowed: Any
    in_transform: Any
    compiled_autograd_key: Any
    set_forward_mode: Any
    below_autograd: Any
    keys_below_autograd: Any


_one_level = _find(
    "torch.autograd.function:_SingleLevelFunction",
    "torch._functorch.utils:enable_single_level_autograd_function",
    "torch._C:_are_functorch_transforms_active",
    "torch.autograd:Function._compiled_autograd_key",
    "torch.autograd.forward_ad:_set_fwd_grad_enabled",
    "torch._C:_AutoDispatchBelowAutograd",
    "torch._C:_after_autograd_keyset",
)

ONE_LEVEL = None if _one_level is None else OneLevel(*_one_level)
INTERCEPTION = [
    _function("torch._C:_is_torch_function_mode_enabled"),
    _function("torch._C:_are_functorch_transforms_active"),
    _function("torch._C:_len_torch_dispatch_stack", 0),
    _function("torch._C:_is_tracing"),
    _variable("torch.autograd.forward_ad:_current_level", -1),
    # The modes that trace before the dispatcher are not on its stack.
    _variable("torch.utils._python_dispatch:_is_in_torch_dispatch_mode"),
]
has_function_mode: Callable[[], bool] = INTERCEPTION[0][0]
PROFILING = _variable("torch.autograd.profiler:_is_profiler_enabled")
spare = _spare()
(increment_versions,) = _find("torch._C:_increment_version") or [increment_version]
(unpack_dual,) = _find("torch:_unpack_dual") or [forward_ad.unpack_dual]


def shorten_backward(node: Any) -> None:
    """Has the engine call the Function's backward, and not two wrappers that look it up."""
    if hasattr(node, "_backward_cls"):
        node._backward_cls.apply = node.backward
