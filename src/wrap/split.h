// A command whose sources need different settings becomes one command for each.
#pragma once

#include "wrap/plan.h"

// Whether split_run would do what nvcc does with the whole command.
bool split_possible(const struct plan *plan);
// Runs nvcc-tuned on each source of a `divided` plan, then links them if the command does. Each
// run also gets `extra`, unless that is NULL. `*wait_status` is that of the first to fail, or 0.
bool split_run(struct arena *arena, const struct plan *plan, const char *extra, int *wait_status,
               struct error *error);
