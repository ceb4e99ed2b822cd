// The nvcc commands that a project's build ran, and the units that they come to.
#pragma once

#include "tune/tuner.h"

struct compile {
    const char *directory;
    struct strvec words;
};

struct compiles {
    struct compile *items;
    size_t count, capacity;
};

// Reads what the wrapper left in its capture directory, in an order that every build repeats.
bool compiles_read(struct arena *arena, const char *directory, struct compiles *compiles,
                   struct error *error);
// Gives the tuner its plan, sources and units. With any `wanted` paths, only for those. `compiled`
// gains every source of the commands.
bool compiles_add_units(struct tuner *tuner, const struct compiles *compiles,
                        const struct strvec *wanted, struct strvec *compiled, struct error *error);
