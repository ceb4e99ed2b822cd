#!/usr/bin/env python3
"""Measures what nvcc-tuned adds to a compile, beside a bare exec stub.

Usage: bench/wrapper_overhead.py [BUILD_DIRECTORY]

The compiler is a program that does nothing. The commands of a table take turns, so that a change
in the machine's speed reaches them all alike, and each figure is a median.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SETTINGS = """\
profile = h100
[file src/*.cu]
precision = sm_1x
[gpu h100]
flags = -DTILE=16
"""
COMPILE = ["-c", "src/kernel.cu", "-Iinclude", "-std=c++17", "-o", "kernel.o"]


def median_times(commands: dict[str, list[str]], rounds: int) -> dict[str, float]:
    """Milliseconds for each command."""
    environment = dict(os.environ)
    samples: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(command[0], command, environment), 0)
            samples[name].append((time.perf_counter() - start) * 1000)
            if status:
                sys.exit(f"{name} failed")
    return {name: statistics.median(times) for name, times in samples.items()}


def write_lock(path: Path, kernels: int) -> None:
    """Ten kernels to a file, with names as long as a template's."""
    lines = ["version: 1", "results:"]
    for number in range(kernels):
        if number % 10 == 0:
            lines += [f'- file: "src/other{number}.cu"', '  gpu: "NVIDIA H100 80GB HBM3"']
            lines += ['  arch: "sm_90"', '  toolkit: "13.0.88"', "  speedup: 1.100", "  kernels:"]
        lines += [f'  - name: "_Z{number}{"N6solver7stencilIfLi3EE" * 4}"']
        lines += [f'    code: "{number:016x}"', '    settings: "registers=64 level=10"']
        lines += [f'    tuned: "{number:016x}"', "    speedup: 1.100"]
    path.write_text("\n".join([*lines, "complete: true", ""]))


def set_up() -> None:
    """Makes a project in the working directory."""
    for name, link in (("idle_compiler", ["-static"]), ("exec_stub", [])):
        subprocess.run(["cc", "-O2", *link, HERE / f"{name}.c", "-o", name], check=True)
    # With this file beside it, a program named nvcc counts as a toolkit's own.
    Path("idle_compiler").rename("nvcc")
    Path("nvcc.profile").touch()
    Path("src").mkdir()
    Path("src/kernel.cu").touch()
    Path(".nvcctune").write_text(SETTINGS)
    for kernels in (5000, 10000):
        write_lock(Path(f"{kernels}.lock"), kernels)
    os.environ |= {"NVCC_TUNED_NVCC": os.path.abspath("nvcc"), "XDG_CACHE_HOME": os.getcwd()}


def report_compile(tuned: str) -> None:
    times = median_times(
        {
            "direct": ["./nvcc", *COMPILE],
            "bare exec stub": ["./exec_stub", *COMPILE],
            "nvcc-tuned": [tuned, *COMPILE],
            "with -MD": [tuned, *COMPILE, "-MD"],
            "lock of 5,000 kernels": [tuned, *COMPILE, "--tuned-lock=5000.lock"],
            "lock of 10,000 kernels": [tuned, *COMPILE, "--tuned-lock=10000.lock"],
        },
        rounds=2000,
    )
    direct = times.pop("direct")
    stub = times["bare exec stub"] - direct
    print(f"{'':26}adds ms  times the stub")
    for name, taken in times.items():
        print(f"{name:26}{taken - direct:7.2f}  {(taken - direct) / stub:6.1f}")


def report_link(tuned: str) -> None:
    for count in (25000, 50000):
        words = [f"-ll{n}" if n % 10 == 0 else f"o{n}.o" for n in range(count)]
        programs = {"direct": "./nvcc", "stub": "./exec_stub", "tuned": tuned}
        times = median_times({name: [path, *words] for name, path in programs.items()}, rounds=40)
        added, stub = (times[name] - times["direct"] for name in ("tuned", "stub"))
        print(f"{f'link of {count:,} arguments':26}{added:7.2f}  {added / stub:6.1f}")


def report_memory(tuned: str) -> None:
    # A child of Python would inherit Python's peak, so GNU time stands between.
    command = ["/usr/bin/time", "-f", "%M", tuned, *COMPILE]
    kibibytes = int(subprocess.run(command, capture_output=True, check=True).stderr)
    print(f"peak resident memory: {kibibytes / 1024:.1f} MiB")


def main() -> None:
    tuned = str(Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve() / "bin/nvcc-tuned")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        set_up()
        report_compile(tuned)
        report_link(tuned)
        report_memory(tuned)


if __name__ == "__main__":
    main()
