"""The switch: has SciPy, NumPy and PyTorch hand their calls to us. See docs/switch.md."""

import sys
import threading
from contextlib import AbstractContextManager, ExitStack
from importlib import import_module

from logaddexp._switch import _route
from logaddexp._switch._imports import Watcher

# For each package, the module here whose install(undo) patches it.
_INSTALLERS = {
    "multiprocessing": "_workers",
    "numpy": "_numpy",
    "scipy.special": "_scipy",
    "torch": "_torch",
}

_lock = threading.RLock()
_depth = 0  # the calls of patch() that unpatch() has not yet matched
_installed: set[str] = set()
_undo = ExitStack()


def _install(package: str) -> None:
    try:  # outside the lock, since it may wait for a thread that is importing the package
        installer = import_module(f"{__name__}.{_INSTALLERS[package]}")
    except (AttributeError, ImportError) as error:  # an old version, which must still import
        print(f"logaddexp leaves {package} unpatched: {error}", file=sys.stderr)
        return
    with _lock:
        if _depth and package not in _installed:
            _installed.add(package)
            installer.install(_undo)


class _Patched(AbstractContextManager[None]):
    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        unpatch()


def patch() -> AbstractContextManager[None]:
    """Makes the log-space functions of SciPy, NumPy and PyTorch use ours, in every thread.

    It covers packages that are imported before or after the call, and imports none itself. A call
    that we do not serve, such as one on complex numbers or on a GPU, goes to the original.
    Calls may be nested. docs/switch.md lists the functions.

    Returns:
        A context manager that calls `unpatch` on exit. The switch is on whether or not it is used.

    >>> import numpy as np, scipy.special
    >>> with patch():
    ...     scipy.special.log_softmax(np.float32([30, 5]))
    array([-1.3887944e-11, -2.5000000e+01], dtype=float32)
    """
    global _depth
    with _lock:
        _depth += 1
        if _depth == 1:
            _route.is_on = True
            _undo.enter_context(Watcher(_INSTALLERS, _install))
    for package in _INSTALLERS:
        if sys.modules.get(package) is not None:
            _install(package)
    return _Patched()


def unpatch() -> None:
    """Undoes one call of `patch`. The last puts the originals back, and any more do nothing.

    >>> import numpy as np, scipy.special
    >>> _ = patch()
    >>> unpatch()
    >>> scipy.special.log_softmax(np.float32([30, 5]))
    array([  0., -25.], dtype=float32)
    """
    global _depth
    with _lock:
        _depth = max(_depth - 1, 0)
        if not _depth:
            _route.is_on = False
            _installed.clear()
            _undo.close()


# Where pickle looks for them.
patch.__module__ = unpatch.__module__ = "logaddexp"
