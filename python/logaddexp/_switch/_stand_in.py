"""Patches a function that is written in C, by binding its names to a stand-in."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pkgutil import resolve_name
from types import MethodType, ModuleType
from typing import Any

from logaddexp._switch._route import Route, Server

_DESCRIPTION = "__doc__", "__module__", "__name__", "__objclass__", "__qualname__", "__self__"


class StandIn(Route):
    """It equals the original, so that a table which is keyed by either one finds the other."""

    def __init__(self, name: str, serve: Server, original: Callable[..., Any]) -> None:
        super().__init__(name, serve, original)
        for key in _DESCRIPTION:
            if hasattr(original, key):
                setattr(self, key, getattr(original, key))

    def __eq__(self, other: object) -> bool:
        return other is self or self.__wrapped__ == other

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> tuple[Any, ...]:
        """As whatever has the name where it is loaded, which needs no logaddexp."""
        return resolve_name, (self._name,)


class Method(StandIn):
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)


def shadow(owner: object, name: str, stand_in: StandIn, undo: ExitStack) -> None:
    """Gives a class or an object an attribute of its own, over one that it inherits."""

    def remove() -> None:
        if vars(owner).get(name) is stand_in:
            delattr(owner, name)

    if name not in vars(owner):
        setattr(owner, name, stand_in)
        undo.callback(remove)


def _exchange(replacements: dict[int, object], is_spared: Callable[[str], bool]) -> None:
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and not is_spared(name):
            variables = object.__getattribute__(module, "__dict__")  # a lazy module stays lazy
            for key, value in list(variables.items()):
                if id(value) in replacements:
                    variables[key] = replacements[id(value)]


def rebind(stand_ins: Iterable[StandIn], is_spared: Callable[[str], bool], undo: ExitStack) -> None:
    """In the variables of every module. Those imported meanwhile get the originals back too."""
    pairs = [(stand_in.__wrapped__, stand_in) for stand_in in stand_ins]
    _exchange({id(old): new for old, new in pairs}, is_spared)
    undo.callback(_exchange, {id(new): old for old, new in pairs}, lambda _: False)
