// A kernel's arguments as its PTX declares and reads them.
#pragma once

#include "code/ptx.h"

struct argument {
    struct span name;
    unsigned offset, size; // in the block of all arguments, as the driver lays it out
};

// Bytes of an argument that the kernel reads as one value.
struct field {
    unsigned argument, offset, size;
    char type;               // 'u', 's', 'b' or 'f', as it is loaded
    struct span destination; // the register that receives it
};

struct arguments {
    VEC(struct argument) list;
    unsigned size;
};

enum { MOST_FIELDS_IN_A_LOAD = 8 };

bool arguments_read(struct arena *arena, const struct ptx_item *kernel, struct arguments *arguments,
                    struct error *error);
// If the statement always loads from a fixed place in an argument, gives what it loads and returns
// how many fields that is. Otherwise returns 0.
size_t arguments_loaded_by(const struct arguments *arguments, const struct ptx_statement *statement,
                           struct field fields[MOST_FIELDS_IN_A_LOAD]);
