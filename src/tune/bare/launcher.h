// The program that stands in for a bare kernel's main. The tuner watches and stops it like any
// other.
#pragma once

#include "base/error.h"
#include "base/vec.h"

// Makes each call several times from the same data, then copies its buffers back. The calls have no
// macros, and their scalars are cast. The first run leaves in `tally` how often it made each, and
// later runs do the same.
bool launcher_run(struct arena *arena, const char *cubin, const char *tally,
                  const struct strvec *calls, struct error *error);
