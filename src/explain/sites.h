// From PTX's .loc directives to lines of the user's own code.
#pragma once

#include "code/ptx.h"
#include "explain/operation.h"

struct sites {
    struct arena *arena;
    struct map files;   // the user's, by number
    struct map inlined; // the user's line behind each library position seen so far
};

// Headers of the system and of the toolkit under `toolkit` are not the user's.
struct sites sites_open(struct arena *arena, const struct ptx_module *module, const char *toolkit);
// The site after a .loc with these operands. Inlined library code counts at the line that called
// it.
struct site sites_advance(struct sites *sites, struct span operands, struct site current);
