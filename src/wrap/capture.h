// Telling the tuner which commands a project's build runs.
#pragma once

#include "wrap/plan.h"

// If NVCC_TUNED_CAPTURE names a directory and the command compiles, leaves a new file there: the
// working directory, then the user's words and a --tuned-nvcc word, each ended by a zero byte.
bool capture_command(struct arena *arena, const struct plan *plan, struct error *error);
