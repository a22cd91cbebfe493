"""DTensor, on two real processes."""

import os
import subprocess
import sys
from pathlib import Path


def test_sharded_results_have_the_unsharded_bits(tmp_path):
    command = [sys.executable, Path(__file__).with_name("two_ranks.py")]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    ranks = [
        subprocess.Popen([*command, rank, tmp_path / "meet"], env=environment) for rank in "01"
    ]
    try:
        assert [rank.wait(300) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
