// An ordinary compile of sources with tuned kernels: nvcc's own stages, with the PTX of the tuned
// architecture rewritten on its way to ptxas. A kernel whose result does not hold stays as it is.
#pragma once

#include "wrap/plan.h"

#include <stdio.h>

// How the notice about a result that no longer holds ends.
#define STAGED_RETUNE_ADVICE "; run --autotune again"

struct staged_outcome {
    int wait_status;       // what nvcc would have ended with
    struct strvec notices; // results that no longer hold
    struct strvec applied; // for -v
};

// nvcc's own messages go to `diagnostics`. The stages share our output.
bool staged_compile(struct arena *arena, const struct plan *plan, FILE *diagnostics,
                    struct staged_outcome *outcome, struct error *error);
