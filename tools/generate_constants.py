"""Writes the header of each Sollya script, or with --check fails if one is stale."""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_SECONDS = 600  # a fit that does not converge may never end
# A header lies beside its script, except in the kernel's folder, which CANN's package ships whole.
ELSEWHERE = {ROOT / "src/ascend/constants.sollya": ROOT / "src/ascend/op_kernel/arch32/constants.h"}


class ScriptError(Exception):
    pass


def output_of(script: Path) -> str:
    """Sollya goes on after most failures, a failed proof among them, so any warning is fatal."""
    name = script.relative_to(ROOT)
    try:
        result = subprocess.run(
            ["sollya", "--warnonstderr", name],
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ScriptError(f"{name} did not end in {TIMEOUT_SECONDS} s") from None
    if result.returncode or result.stderr:
        raise ScriptError(f"{name} failed, with status {result.returncode}:\n{result.stderr}")
    return result.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    check = parser.parse_args().check
    if not shutil.which("sollya"):
        sys.exit("sollya is not on the PATH: install the package of that name")

    scripts = sorted((ROOT / "src").rglob("*.sollya"))
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            texts = list(pool.map(output_of, scripts))
    except ScriptError as error:
        sys.exit(str(error))

    stale = []
    for script, text in zip(scripts, texts, strict=True):
        header = ELSEWHERE.get(script, script.with_suffix(".h"))
        if header.exists() and header.read_text() == text:
            continue
        if check:
            stale.append(f"{header.relative_to(ROOT)} differs from what {script.name} prints")
        else:
            header.write_text(text)
    if stale:
        sys.exit("\n".join(stale))


if __name__ == "__main__":
    main()
