// Finding the real nvcc, and what it supports.
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct toolkit {
    const char *nvcc;       // absolute; what to run, and its argv[0]
    const char *root;       // the directory above the real compiler's bin/
    const char *version;    // such as "13.0.88"; "unknown" if it would not say
    VEC(int) architectures; // such as 90, ascending; empty if it would not say
    bool indirect;          // `nvcc` is a script or a compiler cache in front of the real one
};

// `wanted` is a compiler, a toolkit's directory or a name on PATH. With NULL it looks in CUDA_HOME,
// CUDA_PATH, PATH and /usr/local/cuda. It never finds nvcc-tuned. What the compiler says of itself
// is cached.
bool toolkit_find(struct arena *arena, const char *wanted, struct toolkit *toolkit,
                  struct error *error);
bool toolkit_supports(const struct toolkit *toolkit, int architecture);

// Adds to a `struct command`'s environment what stops an indirect compiler from looping through us.
void toolkit_guard(struct arena *arena, const struct toolkit *toolkit, struct strvec *environment);
// Whether an indirect compiler that we started has called us back.
bool toolkit_reentered(void);
