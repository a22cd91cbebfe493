"""The package works without any one of the private parts of PyTorch that it uses."""

import subprocess
import sys
from pathlib import Path

from logaddexp.torch import _private


def test_this_pytorch_has_them_all():
    """Or else we have become slower, and should look for what took their place."""
    assert _private._find(*_private.PATHS) is not None


def test_without_each():
    script = Path(__file__).with_name("without_private.py")
    subprocess.run([sys.executable, script, *sorted(set(_private.PATHS))], check=True)
