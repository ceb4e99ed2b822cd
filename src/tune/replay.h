// Judges candidates inside the running program, at the stops planned for each hot kernel.
#pragma once

#include "tune/tuner.h"

// Runs the program as often as it takes. A kernel that cannot be replayed gets an obstacle.
bool replay_search(struct tuner *tuner, struct error *error);
