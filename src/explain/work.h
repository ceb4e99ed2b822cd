// All that one thread of a kernel does, with the functions that it calls.
#pragma once

#include "explain/listing.h"

// Loads of 1, 2, 4, 8, 16 and 32 bytes.
enum { LOAD_WIDTH_COUNT = 6 };

struct work {
    VEC(struct operation) operations; // without those that are free or do not normally run
    struct site start;
    bool means_double;
};

struct mix {
    unsigned counts[OP_CLASS_COUNT]; // of instructions in the PTX
    double runs[OP_CLASS_COUNT];
    unsigned load_widths[LOAD_WIDTH_COUNT]; // global loads of `1 << index` bytes
    double loaded_bytes;
    double cost; // of all, in FP32 operations
};

struct work_reader {
    const struct ptx_module *module;
    struct listing_reader listings;
    struct map functions;
};

// `toolkit` is the directory whose headers are not the user's.
struct work_reader work_reader_open(struct arena *arena, const struct ptx_module *module,
                                    const char *toolkit);
struct work work_read(struct work_reader *reader, const struct ptx_item *kernel);
struct mix work_mix(const struct work *work, const struct hardware *hardware);
