// Which of a build's code the card would run, as nvcc's own list of stages tells.
#pragma once

#include "nvcc/stages.h"
#include "nvcc/targets.h"

enum fit {
    FIT_MACHINE_CODE,
    FIT_PTX, // the driver compiles it at start-up
    FIT_NONE,
};

struct choice {
    enum fit fit;
    struct target target; // with no fit, the newest that is built
    const char *built;    // all that the build holds, such as "sm_80, compute_80"
};

// The machine code and the PTX that the stages of a compile put in its object.
struct targets target_list(struct arena *arena, const struct stages *stages);
// Chooses as the driver does. `targets` must not be empty.
struct choice target_choose(struct arena *arena, const struct targets *targets, int capability);
// Whether the last stage, which is the host compiler's, optimises.
bool target_optimises_host(struct arena *arena, const struct stages *stages);
