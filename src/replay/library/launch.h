// One kernel launch by the program, whichever call made it.
#pragma once

#include "replay/library/allocations.h"
#include "replay/library/instructions.h"

struct launch {
    struct watched_kernel *kernel;
    const char *symbol;
    CUcontext context;
    CUfunction function; // may really be a CUkernel
    struct dimensions dimensions;
    unsigned shared_bytes;
    void **arguments, **extra; // one of the two holds the arguments
    const CUlaunchAttribute *attributes;
    unsigned attribute_count;
    bool cooperative;
    bool captured; // it may be going into a graph rather than running
    uint32_t correlation;
};

// Reads each watched field into `values`, and tells the allocations that they point into what they
// hold.
void launch_read_fields(const struct launch *launch, struct allocations *allocations,
                        struct field_value *values);
