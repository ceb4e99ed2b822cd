// What each kernel needs of a multiprocessor, as `ptxas -v` reports it.
#pragma once

#include "base/hash.h"

struct resources {
    unsigned registers;
    unsigned shared, stack, spill_stores, spill_loads; // in bytes
};

// Maps the name of each kernel in the report to its `struct resources`.
struct map resources_parse(struct arena *arena, const char *report);
