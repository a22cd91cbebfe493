"""Notices when a module has been imported. Unlike wrapt's hooks, this can be removed again."""

import sys
import threading
from collections.abc import Callable, Container
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast


class _Loader:
    """Stands for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, notify: Callable[[str], None]) -> None:
        self._spec, self._notify = spec, notify
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._notify(self._spec.name)


class Watcher:
    """While it is entered, calls notify(name) after each of the named modules has run."""

    def __init__(self, names: Container[str], notify: Callable[[str], None]) -> None:
        self._names, self._notify = names, notify
        self._searches: set[tuple[int, str]] = set()

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *exception: object) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        search = threading.get_ident(), name
        if name not in self._names or search in self._searches:
            return None
        self._searches.add(search)  # so that the search below passes over us
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec = next(filter(None, specs), None)
        finally:
            self._searches.remove(search)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = cast(Any, _Loader(spec, self._notify))
        return spec
