// Judges candidates by building and running the whole workload, where a replay cannot serve.
#pragma once

#include "tune/tuner.h"

// Searches each hot kernel that has an obstacle.
bool whole_search(struct tuner *tuner, struct error *error);
