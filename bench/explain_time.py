#!/usr/bin/env python3
"""Measures --explain beside a plain compile of the same file.

Usage: bench/explain_time.py [BUILD_DIRECTORY [ROUNDS]]

The two commands take turns. Times are medians, and so are the ratios, taken round by round.
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCES = sorted((Path(__file__).resolve().parent / "explain").glob("*.cu"))
FLAGS = ["-c", "-O3", "-arch=sm_90"]


def measure(command: list[str]) -> dict[str, float]:
    """Seconds on the clock, and of processor time in the command and all its children."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after, elapsed = os.times(), time.perf_counter() - start
    used = after.children_user + after.children_system
    return {"elapsed": elapsed, "processor": used - before.children_user - before.children_system}


def report(tuned: str, source: Path, rounds: int) -> None:
    words = [str(source), *FLAGS, "--tuned-profile=h100"]
    plain = shlex.split(subprocess.check_output([tuned, "--tuned-print", *words], text=True))
    pairs = [(measure(plain), measure([tuned, "--explain", *words])) for _ in range(rounds)]
    for kind in ("elapsed", "processor"):
        theirs = statistics.median(compiled[kind] for compiled, _ in pairs)
        ours = statistics.median(explained[kind] for _, explained in pairs)
        ratio = statistics.median(explained[kind] / compiled[kind] for compiled, explained in pairs)
        print(f"{source.name:13}{kind:11}{theirs:7.2f}{ours:13.2f}{ratio:7.2f}", flush=True)


def main() -> None:
    tuned = str(Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve() / "bin/nvcc-tuned")
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    print(f"{'':24}{'nvcc, s':>7}{'--explain, s':>13}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        for source in SOURCES:
            report(tuned, source, rounds)


if __name__ == "__main__":
    main()
