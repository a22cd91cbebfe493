"""What the manual's pictures share."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

COLOURS = {"logaddexp": "#0072b2", "NumPy": "#d55e00", "SciPy": "#e69f00", "PyTorch": "#444444"}


def save(figure: Figure, path: Path) -> None:
    """The same figure gives the same file."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
