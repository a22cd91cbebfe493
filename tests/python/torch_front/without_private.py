"""For test_private.py: imports the package in a child process, once without each private part."""

import functools
import itertools
import multiprocessing
import pkgutil
import sys

import torch
import uses

from logaddexp import _native

C_INTERFACE = "the C interface"


def import_without(path):
    """PyTorch gets the part back afterwards, as it needs it too."""
    if path == C_INTERFACE:
        _native.has_c_interface = lambda: False
        return pkgutil.resolve_name("logaddexp.torch")
    module, attributes = path.split(":")
    *parents, name = attributes.split(".")
    owner = functools.reduce(getattr, parents, pkgutil.resolve_name(module))
    part = vars(owner)[name]
    delattr(owner, name)
    package = pkgutil.resolve_name("logaddexp.torch")
    setattr(owner, name, part)
    return package


def check(path):
    package = import_without(path)
    nestings = uses.nestings(1) + uses.nestings(2)
    if not package._private.ONE_LEVEL:  # PyTorch cannot functionalize a Function's derivative
        refused = ("grad-functionalize", "jvp-functionalize")
        nestings = [use for use in nestings if use.__name__ not in refused]
    if path.endswith(":_SingleLevelFunction"):
        nestings += [uses.nested(uses.jvp, uses.jvp, t) for t in (uses.jvp, uses.grad)]
        nestings += uses.GRAPHS
    for use in uses.EAGER + nestings:
        print(path, use.__name__, flush=True)
        uses.compare(use, "logaddexp", package.logaddexp)
    every = [*uses.EAGER_ON_ROWS, *uses.nestings(1), uses.nested(uses.grad, uses.jvp)]
    for name, use in itertools.product(uses.ROWS, every):
        print(path, name, use.__name__, flush=True)
        uses.compare_rows(use, name, package)
    for name, use in itertools.product(["logaddexp2", "logsubexp"], every):
        uses.compare(use, name, getattr(package, name))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for use in [*uses.EAGER, *uses.nestings(1)]:  # so that the children need not import as much
        uses.compare(use, "logaddexp", torch.logaddexp)
    for path in [C_INTERFACE, *sys.argv[1:]]:
        child = multiprocessing.get_context("fork").Process(target=check, args=[path])
        child.start()
        child.join()
        if child.exitcode:
            sys.exit(f"failed without {path}")
