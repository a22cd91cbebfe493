"""Runs the examples in the docstrings and in the manual, and follows the manual's links."""

import doctest
import importlib
import importlib.util
import inspect
import re
import typing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

# An example in a docstring may use these, and the public names of its module.
IMPORTED = {"np": np, "torch": torch}
MODULES = ["logaddexp", "logaddexp.fast", "logaddexp.torch"]
if importlib.util.find_spec("jax"):
    IMPORTED |= {"jax": importlib.import_module("jax"), "jnp": importlib.import_module("jax.numpy")}
    MODULES.append("logaddexp.jax")
PUBLIC = {
    module: {name: getattr(loaded, name) for name in loaded.__all__}
    for module, loaded in zip(MODULES, map(importlib.import_module, MODULES), strict=True)
}
NAMES = [(module, name) for module in PUBLIC for name in PUBLIC[module]]


def run_examples(text, names, title):
    test = doctest.DocTestParser().get_doctest(text, {}, title, None, 0)
    test.globs, report = names, []
    assert test.examples, f"{title} has no example"
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    failed = runner.run(test, out=report.append, clear_globs=False).failed
    assert not failed, "".join(report)


@pytest.mark.parametrize(("module", "name"), NAMES)
def test_each_public_name_has_an_example_that_works(module, name):
    run_examples(PUBLIC[module][name].__doc__ or "", IMPORTED | PUBLIC[module], name)


@pytest.mark.parametrize(
    ("module", "name"), [(m, n) for m, n in NAMES if inspect.isfunction(PUBLIC[m][n])]
)
def test_each_function_describes_its_parameters_and_result(module, name):
    function = PUBLIC[module][name]
    prose = function.__doc__.split(">>>")[0]
    for parameter in inspect.signature(function).parameters:
        assert re.search(rf"\b{parameter}(, \w+)*:|`{parameter}`", prose), parameter
    if hasattr(typing, "get_overloads"):  # Python 3.10 cannot list them
        defined = SimpleNamespace(__module__=function.__globals__["__name__"], __qualname__=name)
        for signature in typing.get_overloads(defined) or [function]:
            assert signature.__annotations__["return"] is not typing.Any


@each_page
def test_the_python_on_each_page_works(page):
    """A page's snippets run in order, and share their names. Those with prompts are doctests."""
    names = {}
    for code in re.findall(r"^```(?:python|pycon)\n(.*?)^```", page.read_text(), re.M | re.S):
        for package in re.findall(r"import (jax|numba)\b", code):
            pytest.importorskip(package)
        if ">>>" in code:
            run_examples(code, names, page.name)
        else:
            exec(compile(code, page.name, "exec"), names)


def without_code(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", without_code(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", without_code(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_first_page_names_every_function():
    text = (ROOT / "docs" / "README.md").read_text()
    assert {name for _, name in NAMES if not re.search(rf"`\S*\b{name}\b", text)} <= {"Info"}
