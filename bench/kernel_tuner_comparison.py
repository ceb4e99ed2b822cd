#!/usr/bin/env python3
"""Searches the same macros with nvcc-tuned and with Kernel Tuner, and times both winners.

Usage: bench/kernel_tuner_comparison.py [KERNEL.cu...]

It needs a card, nvcc-tuned on PATH, CuPy and kernel_tuner. A kernel takes square float matrices and
their side, and KERNEL.json beside it describes the space. Each tuner is a new process with empty
caches. nvcc-tuned checks every configuration's results, and confirms its winner. Kernel Tuner
checks none. Only its search is timed, not Python's start or its imports; all of our run is.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 31
LAUNCHES = 10
Configuration = dict[str, int]


@dataclass
class Case:
    source: Path
    side: int
    buffers: int
    parameters: dict[str, list[int]]
    block_covers: list[list[str]]  # for x and y, the macros whose product is a block's share

    @staticmethod
    def read(source: Path) -> "Case":
        return Case(source, **json.loads(source.with_suffix(".json").read_text()))


def run_cold(command: list[str]) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as cache:
        names = ("XDG_CACHE_HOME", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR")
        start = time.perf_counter()
        output = subprocess.check_output(
            command, env=os.environ | dict.fromkeys(names, cache), text=True
        )
        return time.perf_counter() - start, output


def search_with_ours(case: Case) -> tuple[float, Configuration]:
    grid = ", ".join(f"{case.side} / ({' * '.join(names)})" for names in case.block_covers)
    buffers = f"float[{case.side**2}], " * case.buffers
    shape = f"dim3({grid}), dim3(block_size_x, block_size_y)"
    launch = f"{case.source.stem}<<<{shape}>>>({buffers}{case.side})"
    command = ["nvcc-tuned", "--autotune", str(case.source), "--launch", launch]
    command += [
        f"--param={name}={','.join(map(str, values))}" for name, values in case.parameters.items()
    ]
    seconds, output = run_cold([*command, "--search=macros", "--no-save", "--json=-"])
    flags = json.loads(output)["flags"] or sys.exit("nvcc-tuned found no gain")
    pairs = (flag.removeprefix("-D").split("=") for flag in flags.split())
    return seconds, {name: int(value) for name, value in pairs}


def be_kernel_tuner(case: Case) -> None:
    """The child process: prints the search's seconds and its winner."""
    import cupy  # noqa: F401
    import kernel_tuner
    import numpy as np

    random = np.random.default_rng(0)
    buffers = [random.random(case.side**2, dtype=np.float32) for _ in range(case.buffers)]
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        case.source.stem,
        case.source.read_text(),
        (case.side, case.side),
        [*buffers, np.int32(case.side)],
        case.parameters,
        grid_div_x=case.block_covers[0],
        grid_div_y=case.block_covers[1],
        lang="cupy",
        compiler_options=["--std=c++17"],
        quiet=True,
    )
    seconds = time.perf_counter() - start
    timed = [each for each in results if isinstance(each.get("time"), float)]
    best = min(timed, key=lambda each: each["time"])
    print(json.dumps([seconds, {name: int(best[name]) for name in case.parameters}]))


def search_with_theirs(case: Case) -> tuple[float, Configuration]:
    _, output = run_cold([sys.executable, __file__, "--child", str(case.source)])
    seconds, winner = json.loads(output.splitlines()[-1])
    return seconds, winner


def time_winners(case: Case, winners: list[Configuration]) -> list[float]:
    """Milliseconds for each, in turns, under one compiler and one timer."""
    import cupy

    buffers = [cupy.random.random(case.side**2, dtype=cupy.float32) for _ in range(case.buffers)]
    arguments = (*buffers, cupy.int32(case.side))
    kernels = [
        cupy.RawKernel(
            case.source.read_text(),
            case.source.stem,
            tuple(f"-D{k}={v}" for k, v in winner.items()),
        )
        for winner in winners
    ]
    samples: list[list[float]] = [[] for _ in winners]
    for _ in range(ROUNDS):
        for winner, kernel, times in zip(winners, kernels, samples, strict=True):
            grid = tuple(
                case.side // math.prod(winner[name] for name in names)
                for names in case.block_covers
            )
            start, end = cupy.cuda.Event(), cupy.cuda.Event()
            for launch in range(LAUNCHES + 1):
                kernel(grid, (winner["block_size_x"], winner["block_size_y"]), arguments)
                if launch == 0:
                    start.record()
            end.record()
            end.synchronize()
            times.append(cupy.cuda.get_elapsed_time(start, end) / LAUNCHES)
    return [statistics.median(times) for times in samples]


def main() -> None:
    if sys.argv[1:2] == ["--child"]:
        be_kernel_tuner(Case.read(Path(sys.argv[2])))
        return
    sources = [Path(name) for name in sys.argv[1:]] or sorted(
        Path(__file__).parent.glob("kernels/*.cu")
    )
    for case in map(Case.read, sources):
        our_seconds, our_winner = search_with_ours(case)
        their_seconds, their_winner = search_with_theirs(case)
        ours, theirs = time_winners(case, [our_winner, their_winner])
        count = math.prod(map(len, case.parameters.values()))
        print(f"{case.source.stem}, {count} configurations")
        print(f"  nvcc-tuned   {our_seconds:6.2f} s, winner {ours:.4f} ms {our_winner}")
        print(f"  Kernel Tuner {their_seconds:6.2f} s, winner {theirs:.4f} ms {their_winner}")
        print(
            f"  ratios       {our_seconds / their_seconds:6.2f}    and   {ours / theirs:.4f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
