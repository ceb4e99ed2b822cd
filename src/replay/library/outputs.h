// What the program takes back from the device: hashed, kept for later runs, or compared with a kept
// run.
#pragma once

#include "replay/library/allocations.h"
#include "replay/library/instructions.h"

struct outputs {
    struct strbuf *record;
    struct tolerance tolerance;
    int kept, reference; // descriptors, or -1
    uint64_t kept_bytes;
};

// A copy that the program has just asked for, of `depth` slices of `height` rows.
struct copy {
    uint64_t source, destination;
    size_t width, height, depth;
    size_t pitch, slice_height; // of the destination
    bool may_be_elsewhere;      // the direction follows from the addresses
    bool asynchronous;
    CUstream stream; // CU_STREAM_PER_THREAD where it is the calling thread's own
};

struct outputs outputs_new(struct arena *arena, const struct instructions *instructions,
                           struct strbuf *record);
void outputs_add_copy(struct outputs *outputs, const struct allocations *allocations,
                      CUcontext context, const struct copy *copy);
// For memory that is about to go. It counts if the program could have read results there unseen.
void outputs_add_allocation(struct outputs *outputs, const struct allocation *allocation);
