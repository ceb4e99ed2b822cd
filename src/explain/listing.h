// One PTX function as a list of instructions, each with its source line and how often it runs.
#pragma once

#include "explain/sites.h"

struct instruction {
    struct ptx_statement statement;
    struct operation operation; // `runs` is 0 on a path that ordinary values never take
    unsigned depth;             // how many loops are around it
    bool keeps_rolled;          // the "nounroll" pragma stands before it
};

struct listing {
    VEC(struct instruction) list;
    struct map labels; // to a size_t: the index of the next instruction
    struct site start; // of the definition
};

// Set the first two members and zero the last.
struct listing_reader {
    struct arena *arena;
    struct sites sites;
    struct map opcodes;
};

struct listing listing_read(struct listing_reader *reader, const struct ptx_item *function);
// Operand 0 is usually the destination. Empty if there are too few.
struct span instruction_operand(const struct instruction *instruction, size_t index);
// Whether `names` has any word of the text as a key.
bool operands_mention(struct span operands, const struct map *names);
