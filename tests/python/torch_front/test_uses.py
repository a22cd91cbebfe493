"""Every part of the framework, beside the built-in."""

import pytest
import uses

from logaddexp.torch import logaddexp


def name(use):
    return use.__name__


@pytest.mark.parametrize("use", uses.EAGER + uses.nestings(1) + uses.nestings(2), ids=name)
def test_eager(use, op, function):
    uses.compare(use, op.name, function)


@pytest.mark.parametrize("use", uses.nestings(3) + uses.GRAPHS, ids=name)
def test_deep_nestings_and_graphs(use):
    uses.compare(use, "logaddexp", logaddexp)
