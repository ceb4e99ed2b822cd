// Judges candidates inside the running program, at the stops planned for each hot kernel.
#pragma once

#include "tune/judge.h"

// Runs the program as often as it takes. A kernel that cannot be replayed gets an obstacle.
bool replay_search(struct tuner *tuner, struct error *error);
// The same, with `visit` in place of the search. It marks each stop that it has served.
bool replay_visit(struct tuner *tuner, void (*visit)(struct judge *judge, void *context),
                  void *context, struct error *error);
