"""Compares `--dryrun` through the wrapper with nvcc's own, on seeded random command lines.

Run it in an empty directory, with nvcc-tuned on PATH and two cards installed. The generator knows
which families each line sets, and the checks read nvcc's stages, so neither relies on our parser.
"""

import argparse
import os
import random
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

PHASES = [
    *[
        "-c k.cu",
        "--compile k.cu -o out.o",
        "-dc k.cu",
        "-c k.cu l.cu",
        "-c h.cpp",
        "-c -x cu h.cpp",
    ],
    *[
        "k.cu",
        "k.cu h.cpp -o app",
        "a.o b.o",
        "-shared a.o",
        "-lib k.cu",
        "-dlink a.o",
        "-run k.cu",
    ],
    *["-rdc=true k.cu l.cu", "-dc -dlto k.cu", "-dlto a.o", "-ptx k.cu", "--cubin k.cu"],
    *["-fatbin k.cu", "-cuda k.cu", "-optix-ir k.cu", "-E k.cu", "-M k.cu", "-MM h.cpp"],
    *["-c -MD -MF k.d k.cu", "-c -MMD -MP k.cu"],
]

# Each choice is a list of (short name, long name, value); a flag has no value.
ARCH = ("-arch", "--gpu-architecture")
GENCODE = ("-gencode", "--generate-code")
HOST = ("-Xcompiler", "--compiler-options")
PTXAS = ("-Xptxas", "--ptxas-options")
DEFINE = ("-D", "--define-macro")
CHOICES = {
    "architecture": [
        *[[(*ARCH, name)] for name in ("sm_80", "sm_90a", "compute_86", "all-major")],
        [(*ARCH, "compute_80"), ("-code", "--gpu-code", "sm_80,sm_86")],
        [(*GENCODE, "arch=compute_80,code=[sm_80,compute_80]")],
        [(*GENCODE, "arch=compute_75,code=sm_75"), (*GENCODE, "arch=compute_90,code=sm_90")],
    ],
    "precision": [
        [("-use_fast_math", "--use_fast_math", None)],
        [("-ftz", "--ftz", "false")],
        [("-prec-div", "--prec-div", "true"), ("-prec-sqrt", "--prec-sqrt", "false")],
        [("-fmad", "--fmad", "false")],
    ],
    "host optimisation": [
        *[[("-O", "--optimize", level)] for level in "012"],
        *[[(*HOST, flags)] for flags in ("-O0", "-Wall,-Os", "-Og -Wextra")],
    ],
    "host CPU": [[(*HOST, "-march=x86-64")], [(*HOST, "-mtune=generic")]],
    "registers": [[("-maxrregcount", "--maxrregcount", "64")], [(*PTXAS, "-maxrregcount=72")]],
    "ptxas level": [[(*PTXAS, "-O1")], [(*PTXAS, "--opt-level,2")]],
    "macro": [[(*DEFINE, "TILE=8")], [(*DEFINE, "OTHER,TILE=4")]],
    "debug": [[("-G", "--device-debug", None)], [("-g", "--debug", None)], [(*HOST, "-g")]],
    "other": [
        [(*PTXAS, "-v")],
        [("-lineinfo", "--generate-line-info", None)],
        [("-I", "--include-path", "a b")],
        [(*DEFINE, 'TEXT="-arch=sm_20 -O1"')],
        [("-Xlinker", "--linker-options", "-O1"), ("-l", "--library", "m")],
        [("-std", "--std", "c++14"), ("-Werror", "--Werror", "all-warnings")],
    ],
}
GLUED = ("-D", "-I", "-l", "-O")

SETTINGS = {
    "CUDA_VISIBLE_DEVICES": ["0", "0", "0,1", ""],
    "NVCC_TUNED_PRECISION": ["", "sm_1x", "fast", "strict"],
    "NVCC_TUNED_HOST": ["", "native", "none"],
    "NVCC_TUNED_PROFILE": ["", "", "rtx4090"],
    "NVCC_TUNED_FLAGS": ["", "-maxrregcount=40 -DTILE=16", "-Xptxas=-O3 -Xcompiler=-O2,-Wshadow"],
}

# How each family shows in nvcc's stages.
TRACES = {
    "architecture": r"-arch[= ](?:sm|compute)_\w+|__CUDA_ARCH(?:_LIST)?__=[\d,]+",
    "precision": r"-(?:ftz|prec_div|prec_sqrt|fmad)[= ]\w+|-fast-math",
    "host optimisation": r"(?m)^#\$ \S*(?:gcc|g\+\+) .*( -O[\dsg])\b",
    "host CPU": r"-m(?:arch|tune)=[\w-]+",
    "registers": r"-maxr?regcount[= ]\d+|-maxreg=\d+",
    "ptxas level": r"(?m)^#\$ ptxas.*?( -O\d| --opt-level \d)",
    "macro": r"TILE=\d+",
}


@dataclass
class Case:
    words: list = field(default_factory=list)
    environment: dict = field(default_factory=dict)
    families: set = field(default_factory=set)


def spell(rng, short, long, value):
    name = rng.choice((short, long))
    if value is None:
        return [name]
    forms = [[name, value], [f"{name}={value}"]]
    if short in GLUED:
        forms.append([short + value])
    return rng.choice(forms)


def place(rng, case, words, number):
    """Puts the words on the command line, in an options file or in a flag variable."""
    where = rng.choice(["line"] * 5 + ["file", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"])
    if where == "file":
        path = Path(f"options.{number}.{len(case.families)}")
        path.write_text("\n".join('"' + word.replace('"', '\\"') + '"' for word in words))
        words = spell(rng, "-optf", "--options-file", str(path))
    if where.startswith("NVCC") and not any(" " in word for word in words):
        case.environment[where] = " ".join([case.environment.get(where, ""), *words])
    else:
        case.words = rng.choice((case.words + words, words + case.words))


def generate(seed, number):
    rng = random.Random(f"{seed}:{number}")
    case = Case(words=rng.choice(PHASES).split())
    case.environment = {name: rng.choice(values) for name, values in SETTINGS.items()}
    for family, choices in CHOICES.items():
        if rng.random() < 0.3:
            words = [word for option in rng.choice(choices) for word in spell(rng, *option)]
            place(rng, case, words, number)
            case.families.add(family)
    return case


@dataclass
class Outcome:
    status: int
    stages: str
    ours: list
    complaints: set


def dry_run(program, words, environment):
    done = subprocess.run(
        [program, "--dryrun", "-v", *words],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    lines = re.sub(r"tmpxft_\w+-\d+", "tmp", done.stdout).splitlines()
    stages = [line for line in lines if line.startswith("#$")]
    ours = [line for line in lines if line.startswith("nvcc-tuned:")]
    return Outcome(done.returncode, "\n".join(stages), ours, set(lines) - {*stages, *ours})


def check(nvcc, case):
    """Returns whether nvcc accepts the line, and the fault if there is one."""
    plain = dry_run(nvcc, case.words, case.environment)
    tuned = dry_run("nvcc-tuned", case.words, case.environment)
    if plain.status:
        return False, None if tuned.status == plain.status else "nvcc fails and we do not"
    if tuned.status or tuned.complaints - plain.complaints:
        return True, f"new complaint: {tuned.complaints - plain.complaints}"

    matches = [re.match(r"nvcc-tuned: added (['-].*?): ", line) for line in tuned.ours]
    added = [word for match in matches if match for word in shlex.split(match[1])]
    if dry_run(nvcc, case.words + added, case.environment).stages != tuned.stages:
        return True, f"the stages differ by more than {added}"

    protected = case.families & TRACES.keys()
    if "debug" in case.families and "host optimisation" not in case.families:
        protected |= {"host optimisation", "host CPU", "registers", "ptxas level"}
    # For some architectures, -ptx ends with a run of ptxas that only checks and writes nothing.
    both = [re.sub(r"(?m)^#\$ ptxas(?!.* -o ).*", "", run.stages) for run in (plain, tuned)]
    for family in protected:
        before, after = (set(re.findall(TRACES[family], stages)) for stages in both)
        if before != after:
            return True, f"{family} changed by {added}"
    return True, None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nvcc")
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    options = parser.parse_args()
    for name in ("k.cu", "l.cu", "h.cpp", "a.o", "b.o"):
        Path(name).touch()

    cases = [generate(options.seed, number) for number in range(options.count)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda case: check(options.nvcc, case), cases))
    faults = [(case, fault) for case, (_, fault) in zip(cases, results, strict=True) if fault]
    for case, fault in faults[:10]:
        print(f"{fault}\n  {case.environment}\n  {shlex.join(case.words)}")
    accepted = sum(valid for valid, _ in results)
    print(f"{len(cases)} lines, {accepted} valid for nvcc, {len(faults)} faults")
    return 1 if faults or accepted < 0.8 * len(cases) else 0


if __name__ == "__main__":
    sys.exit(main())
