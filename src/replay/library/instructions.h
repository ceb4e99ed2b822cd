// What the tuner has asked of this process.
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "replay/protocol.h"

struct variable {
    const char *name;
    bool is_constant;
};

struct watched_kernel {
    uint32_t index;
    VEC(struct place) arguments;
    VEC(struct watched_field) fields;
    VEC(struct variable) variables;
    VEC(struct stop) stops;
    uint64_t launches; // so far
    size_t shapes;     // so far
};

struct instructions {
    const char *directory;
    uint32_t process;
    int record; // the descriptor of this process's record
    struct setup setup;
    struct strvec cupti_names;
    const char *reference;
    struct map kernels; // by stable name
    struct map symbols; // the same, by the names that launches have used
};

// Also takes this process's number.
bool instructions_read(struct arena *arena, const char *directory,
                       struct instructions *instructions, struct error *error);
// The kernel that a launch names, or NULL if the tuner did not ask about it.
struct watched_kernel *instructions_kernel(struct arena *arena, struct instructions *instructions,
                                           const char *symbol);
