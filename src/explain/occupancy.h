// How many threads of a kernel fit on a multiprocessor, by the toolkit's own calculator.
#pragma once

#include "code/resources.h"
#include "config/profile.h"

struct occupancy {
    unsigned block_size;
    unsigned blocks;   // on one multiprocessor; 0 if a block of this size cannot be launched
    double fraction;   // of the most warps that it can hold
    const char *limit; // "threads", "registers", "shared memory" or "blocks"; NULL if the
                       // calculator does not know the card
};

struct occupancy occupancy_compute(const struct hardware *hardware, int capability,
                                   const struct resources *resources, unsigned block_size);
