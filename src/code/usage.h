// What a kernel does with its arguments: which values it reads, and what its pointers point at.
#pragma once

#include "code/arguments.h"
#include "code/element.h"

struct used_field {
    struct field field;
    bool is_pointer;           // it is used as an address, or declared as one
    enum element_type pointee; // from the signature where that tells, else from the stores
};

struct usage {
    struct arguments arguments;
    VEC(struct used_field) fields;
    bool reads_block[3], reads_grid[3]; // whether each launch dimension matters to the code
};

bool usage_read(struct arena *arena, const struct ptx_item *kernel, struct usage *usage,
                struct error *error);
// Why a launch of this kernel cannot be repeated in a module of its own, or NULL if it can.
const char *usage_replay_obstacle(const struct ptx_items *closure);
