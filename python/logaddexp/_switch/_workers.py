"""Turns the switch on in the processes that multiprocessing starts, so that their bits agree."""

import multiprocessing
from contextlib import ExitStack
from pkgutil import resolve_name
from typing import Any


class _Patch:
    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name("logaddexp:patch"), ()


def install(undo: ExitStack) -> None:
    """A new process is sent a pickled copy of its parent's settings. A forked one needs none."""
    settings = getattr(multiprocessing.current_process(), "_config", {})
    settings["logaddexp"] = _Patch()
    undo.callback(settings.pop, "logaddexp", None)
