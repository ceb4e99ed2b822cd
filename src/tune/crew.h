// Sharing a search among identical cards, for `--device all`. A copy of the tuner searches a share
// on each card and leaves its findings in the history, from which the first tuner then resumes.
#pragma once

#include "tune/tuner.h"

// How many cards would share the work.
size_t crew_size(const struct tuner *tuner);
// With more than one, forks a copy for each to do `work`, and waits for them. No job may be under
// way. What a copy fails to do is left to the caller, which does `work` itself next.
void crew_run(struct tuner *tuner,
              bool (*work)(struct tuner *tuner, void *context, struct error *error), void *context);
// Whether the item of this rank falls to this tuner. All do, unless it is a copy.
bool crew_takes(const struct tuner *tuner, size_t rank);
