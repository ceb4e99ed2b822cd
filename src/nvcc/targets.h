// The GPU architectures that a command line builds for, in any of nvcc's spellings.
#pragma once

#include "nvcc/args.h"

// One name such as sm_90a, compute_80 or lto_86.
struct architecture {
    const char *name;
    int number;  // 0 if the name is not of that form
    char suffix; // 'a', 'f' or zero
    bool ptx;
};

// One piece of code in the output, and the virtual architecture that it is made from.
struct target {
    struct architecture from, code;
    const struct nvcc_arg *arg; // the -gencode or the -arch that asks for it
};

struct targets {
    VEC(struct target) list;
    bool open_ended; // -arch=native, all or the like: only nvcc knows what it builds
};

struct architecture architecture_parse(const char *name);
// Whether code of this architecture runs on a card of this compute capability.
bool architecture_runs_on(struct architecture code, int capability);

struct targets nvcc_targets(struct arena *arena, const struct nvcc_args *args);
