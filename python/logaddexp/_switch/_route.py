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


def route(name: str, serve: Server, pass_on: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        # torch.compile traces these two lines alone, and so gets the graph that it would have had.
        if is_compiling() or not is_on:
            return pass_on(*arguments, **keywords)
        start = _report.is_kept and perf_counter()
        try:
            result = serve(*arguments, **keywords)
        except _REFUSALS:  # the original then raises its own error, or knows better
            result = OTHER_ARGUMENTS
        if type(result) is not str:
            if start:
                _report.add(name, None, perf_counter() - start)
            return result
        try:
            return pass_on(*arguments, **keywords)
        finally:
            if start:
                _report.add(name, result, perf_counter() - start)

    call.__name__ = name.rpartition(".")[2]  # by which a bound method is pickled
    return call
