"""Patches a function that is written in Python, by exchanging its code.

It stays the same object. So every reference to it is covered, however it was taken, and pickle and
the tables that other packages key by function notice nothing.
"""

import inspect
from contextlib import ExitStack
from pkgutil import resolve_name
from types import FunctionType
from typing import Any

from logaddexp._switch._route import Route, Server

originals: dict[str, FunctionType] = {}  # copies, by the names of the patched functions


def _forward(*arguments: Any, _logaddexp_route: Any, **keywords: Any) -> Any:
    return _logaddexp_route(*arguments, **keywords)


def _copy(function: FunctionType) -> FunctionType:
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    copy.__kwdefaults__, copy.__annotations__ = function.__kwdefaults__, function.__annotations__
    return copy


def reroute(name: str, serve: Server, undo: ExitStack) -> None:
    """Leaves the function alone if another package has put its own in that place."""
    function = inspect.unwrap(resolve_name(name))
    if not isinstance(function, FunctionType) or function.__closure__:
        return
    if function.__globals__.get("__name__", "").split(".")[0] != name.split(".")[0]:
        return
    original = originals[name] = _copy(function)
    defaults = {"_logaddexp_route": Route(name, serve, original)}

    # In an order that lets another thread call the function at any moment.
    undo.callback(setattr, function, "__kwdefaults__", original.__kwdefaults__)
    function.__kwdefaults__ = (original.__kwdefaults__ or {}) | defaults
    undo.callback(setattr, function, "__code__", original.__code__)
    function.__code__ = _forward.__code__.replace(co_name=function.__name__)

    # For help(), and for TorchScript, which compiles the source that inspect finds.
    for key, value in {
        "__wrapped__": original,
        "__signature__": inspect.signature(original),
    }.items():
        if key not in vars(function):
            setattr(function, key, value)
            undo.callback(delattr, function, key)
