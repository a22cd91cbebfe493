"""Sends each call to our function, or else to the original."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from logaddexp._switch import _report

# Takes the original's arguments. Returns the result, or a str that says why it leaves the call.
Server = Callable[..., Any]

is_on = False  # a route may outlive the switch, in a variable that unpatch() cannot reach
is_compiling: Callable[[], bool] = bool  # PyTorch's test, once that has been imported

OTHER_ARGUMENTS = "other arguments"
_REFUSALS = (ArithmeticError, IndexError, RuntimeError, TypeError, ValueError)


class Route:
    def __init__(self, name: str, serve: Server, original: Callable[..., Any]) -> None:
        self._name, self._serve, self.__wrapped__ = name, serve, original
        self._boxed = [original]  # PyTorch 2.10 compiles no built-in method that is an attribute

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        # torch.compile traces this branch alone, and so gets the graph that it would have had.
        if is_compiling() or not is_on:
            return self._boxed[0](*arguments, **keywords)
        start = _report.is_kept and perf_counter()
        try:
            result = self._serve(*arguments, **keywords)
        except _REFUSALS:  # the original then raises its own error, or knows better
            result = OTHER_ARGUMENTS
        if type(result) is not str:
            if start:
                _report.add(self._name, None, perf_counter() - start)
            return result
        try:
            return self._pass_on(*arguments, **keywords)
        finally:
            if start:
                _report.add(self._name, result, perf_counter() - start)

    def _pass_on(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)
