// The search for one kernel: screen single changes, combine those that matter, then race the best.
#pragma once

#include "tune/judge.h"

// Starts building the kernel's baseline and its single changes.
void search_propose_singles(struct tuner *tuner, struct kernel *kernel);
// Starts the runs of cicc that any search of the unit's kernels will want.
void search_prefetch(struct tuner *tuner, struct unit *unit);

// The whole search, at the kernel's first stop. If the judge is lost, a later call goes on from
// there.
void search_explore(struct judge *judge, double seconds);
// Checks and times the finalists at another stop.
void search_verify(struct judge *judge, double seconds);
