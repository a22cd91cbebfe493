"""python -m logaddexp: runs an unedited program with the switch on. See docs/switch.md."""

import argparse
import atexit
import builtins
import os
import pkgutil
import runpy
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType, TracebackType

from logaddexp._switch import _report, patch


def _parse() -> tuple[argparse.Namespace, list[str]]:
    """Our options, and the program's command line."""
    parser = argparse.ArgumentParser(
        prog="python -m logaddexp",
        usage="%(prog)s [--report] (script | -m module) [arguments ...]",
        description="Runs a program with logaddexp in place of the log-space functions of SciPy, "
        "NumPy and PyTorch.",
    )
    parser.add_argument(
        "--report", action="store_true", help="at exit, list the calls served and passed on"
    )
    parser.add_argument("-m", action="store_true", help="run a module, as python -m does")
    given = sys.argv[1:]
    # Split here, since argparse would take a "--" out of the program's arguments.
    start = next((i for i, word in enumerate(given) if not word.startswith("-")), len(given))
    options, command = parser.parse_args(given[:start]), given[start:]
    if not command:
        parser.error("name a script, or -m and a module")
    if not options.m and not os.path.exists(command[0]):
        parser.error(f"there is no file {command[0]!r}")
    return options, command


def _print_report(process: int) -> None:
    if os.getpid() == process:  # and not a forked child
        print(_report.text(), file=sys.__stderr__)


def _run(command: list[str], is_module: bool) -> None:
    """As Python does. runpy's public functions would take __main__ away before the threads and
    exit handlers have finished, and pickle needs it there.
    """
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    if "__mp_main__" in sys.modules:
        sys.modules["__mp_main__"] = main
    sys.argv[:] = command
    run_as_main = vars(runpy)["_run_module_as_main"]  # what the interpreter itself calls
    if is_module:
        run_as_main(command[0])
        return
    path = os.path.abspath(command[0])
    has_folder = not sys.flags.isolated and not getattr(sys.flags, "safe_path", False)
    if pkgutil.get_importer(path) is not None:  # a folder or a zip file
        sys.path[:has_folder] = [path]
        run_as_main("__main__", alter_argv=False)
        return
    if has_folder:
        sys.path[0] = str(Path(path).resolve().parent)
    loader = SourceFileLoader("__main__", path)
    vars(main).update(__file__=path, __loader__=loader)
    if sys.version_info < (3, 15):
        vars(main)["__cached__"] = None
    exec(compile(loader.get_data(path), path, "exec", dont_inherit=True), vars(main))


def _hide_our_frames() -> None:
    """From the traceback of the exception that is about to end the program."""
    hook = sys.excepthook  # which the program may have set

    def show(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        sys.excepthook = hook
        rest = frames
        while rest is not None:
            is_ours, rest = rest.tb_frame.f_globals is globals(), rest.tb_next
            frames = rest if is_ours else frames
        hook(kind, error.with_traceback(frames), frames)

    sys.excepthook = show


def _main() -> None:
    options, command = _parse()
    if options.report:
        _report.start()
        atexit.register(_print_report, os.getpid())
    patch()
    try:
        _run(command, options.m)
    except BaseException as error:
        if not isinstance(error, SystemExit):
            _hide_our_frames()
        raise


if __name__ == "__main__":
    _main()
