// What each PTX instruction is, and roughly what it costs.
#pragma once

#include "base/span.h"
#include "config/profile.h"

enum operation_class {
    OP_FREE, // moves and the like, which ptxas removes
    OP_FP32,
    OP_FP64,
    OP_FP16,
    OP_INTEGER,
    OP_CONVERT,
    OP_CONVERT_FP64,
    OP_IEEE_DIVIDE, // of floats; also square roots and reciprocals
    OP_FP64_DIVIDE,
    OP_APPROXIMATE,
    OP_INTEGER_DIVIDE,
    OP_GLOBAL_LOAD,
    OP_GLOBAL_STORE,
    OP_SHARED,
    OP_LOCAL_LOAD,
    OP_LOCAL_STORE,
    OP_CONSTANT_LOAD,
    OP_TABLE_LOAD, // the maths library's own coefficients
    OP_ATOMIC,
    OP_TEXTURE,
    OP_MATRIX,
    OP_SYNCHRONISE,
    OP_BRANCH,
    OP_CALL,
    OP_CLASS_COUNT
};

struct class_definition {
    const char *key;  // in JSON
    const char *name; // for people, in the plural
    double cost;      // in FP32 operations
    double fp64_cost; // the least that it costs in FP64 operations
};

extern const struct class_definition operation_classes[OP_CLASS_COUNT];

// A line of the user's own code. `file` is NULL where there is none.
struct site {
    const char *file;
    unsigned line;
};

struct operation {
    enum operation_class class;
    unsigned bytes; // of its type; for a memory access, all that it moves
    bool is_volatile;
    struct site site;
    double runs; // an estimate, for one thread
};

// What the opcode alone tells.
struct operation operation_classify(struct arena *arena, struct span opcode);
double class_cost(enum operation_class class, const struct hardware *hardware);
// The time of all its runs, in FP32 operations.
double operation_cost(const struct operation *operation, const struct hardware *hardware);
bool site_equal(struct site a, struct site b);
