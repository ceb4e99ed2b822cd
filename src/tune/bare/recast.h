// Judges a bare kernel's macros in one process: each configuration takes the baseline's place at a
// stop, with its own grid, block and scalars.
#pragma once

#include "tune/sweep/sweep.h"

// Sets the sweep's `start` and starts building, if the launch can be judged in this way.
void recast_begin(struct sweep *sweep);
// If the replay proves to be of no use, this leaves the sweep as new, with no `start`.
bool recast_sweep(struct sweep *sweep, const struct shapes *shapes, struct error *error);
