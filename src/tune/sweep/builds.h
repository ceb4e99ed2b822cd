// Judges configurations by building and running the whole workload with each.
#pragma once

#include "tune/sweep/sweep.h"

bool builds_sweep(struct sweep *sweep, struct error *error);
