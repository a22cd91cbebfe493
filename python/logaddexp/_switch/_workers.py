"""Turns the switch on in the processes that multiprocessing starts, so that their bits agree."""

from contextlib import ExitStack
from functools import wraps
from multiprocessing.process import BaseProcess
from pkgutil import resolve_name
from typing import Any

from logaddexp._switch import _route


class _Patch:
    """Unpickling it turns the switch on."""

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name("logaddexp:patch"), ()


def install(undo: ExitStack) -> None:
    """A new process is sent its Process object in a pickle. A forked one needs nothing."""
    original = BaseProcess.start

    @wraps(original)
    def start(self: BaseProcess) -> None:
        vars(self)["_logaddexp"] = _Patch() if _route.is_on else None
        try:
            original(self)
        finally:
            del vars(self)["_logaddexp"]

    def restore() -> None:
        if BaseProcess.start is start:  # or else another package has wrapped ours
            BaseProcess.start = original  # type: ignore[method-assign]

    BaseProcess.start = start  # type: ignore[method-assign]
    undo.callback(restore)
