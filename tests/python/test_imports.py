"""The package's imports point one way. Those inside functions count too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2] / "python"
FRONT_ENDS = "logaddexp.torch", "logaddexp.jax"
SWITCH = "logaddexp._switch"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "logaddexp").rglob("*.py")
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES or name == "logaddexp._native" else node.module


GRAPH = {name: set(imports_of(path)) & MODULES.keys() for name, path in MODULES.items()}


def test_no_import_is_part_of_a_cycle():
    assert "logaddexp._dask" in GRAPH["logaddexp._rows"]  # which is inside a function
    TopologicalSorter(GRAPH).prepare()


def test_nothing_imports_another_front_end():
    """Except for the switch, which lies above them all."""
    for front in FRONT_ENDS:
        users = {name for name in GRAPH if any(each.startswith(front) for each in GRAPH[name])}
        assert {name for name in users if not name.startswith((front, SWITCH))} == set()
