// How long kernels ran, from CUPTI's activity records. The program's run and a replay use this one
// timer.
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <stdint.h>

struct execution {
    const char *name;
    uint64_t start, nanoseconds;
    uint32_t correlation; // of the call that launched it
};

struct executions {
    struct execution *items;
    size_t count, capacity;
};

bool activity_start(struct error *error);
// Asks CUPTI for the records of all kernels that have finished.
void activity_flush(void);
// Gives the executions since the last call, in order of start. They hold until the next call.
struct executions activity_take(void);
