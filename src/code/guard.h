// The conditions under which a kernel takes a specialised body.
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

enum fact_kind {
    FACT_ARGUMENT, // "arg2+8.u32=96": these bytes of an argument hold this value
    FACT_ALIGNED,  // "arg0+0.align=16": the pointer there is a multiple of this
    FACT_BLOCK,    // "block.x=256"
    FACT_GRID,     // "grid.y=1"
};

struct fact {
    enum fact_kind kind;
    unsigned index; // of the argument, or of the dimension
    unsigned offset, size;
    uint64_t value;
};

// Holds when all of its facts do.
struct guard {
    struct fact *items;
    size_t count, capacity;
};

struct guards {
    struct guard *items;
    size_t count, capacity;
};

// A guard's text is its facts, separated by commas.
const char *guard_format(struct arena *arena, const struct guard *guard);
bool guard_parse(struct arena *arena, const char *text, struct guard *guard, struct error *error);
// The guard's fact about the same thing as `subject`, whatever its value; or NULL.
const struct fact *guard_find(const struct guard *guard, struct fact subject);
