// .nvcctune.lock: the tuner's results, as versioned YAML in a stable order.
#pragma once

#include "base/error.h"
#include "base/vec.h"

#define LOCK_FILE_NAME ".nvcctune.lock"

// One way to build a kernel. A kernel may have two: one that needs ptxas options, which reach the
// whole file, and one for when another kernel of the file has changed.
struct lock_kernel {
    const char *name;     // mangled, without the parts that depend on the directory
    const char *code;     // fingerprint of its PTX before tuning
    const char *settings; // a recipe; code/recipe.h reads and checks it
    const char *tuned;    // fingerprint of its PTX with the recipe applied
    double speedup;
};

// A file that `flags` were measured with.
struct lock_input {
    const char *path; // from the lock file's directory
    const char *hash; // hash_format(hash_bytes(0, content))
};

// What was found for one source file on one GPU and toolkit.
struct lock_result {
    const char *file;      // from the lock file's directory
    const char *gpu;       // such as "NVIDIA H100 80GB HBM3"
    const char *arch;      // such as "sm_90"
    const char *toolkit;   // such as "13.0.88"
    const char *tolerance; // "REL,ABS", or NULL for identical bits
    double speedup;        // confirmed on the final binary

    const char *code; // fingerprint of all the file's PTX before tuning; NULL with no kernels
    VEC(struct lock_kernel) kernels;

    // nvcc flags for the whole file (macros, host options). They hold while every input is
    // unchanged.
    struct strvec flags;
    VEC(struct lock_input) inputs;
};

struct lock {
    VEC(struct lock_result) results;
};

// A missing file reads as an empty lock.
bool lock_read(struct arena *arena, const char *path, struct lock *lock, struct error *error);

// Reads only the results whose `file` is this one, and much faster than reading all.
bool lock_read_for(struct arena *arena, const char *path, const char *file, struct lock *lock,
                   struct error *error);

// A depfile cannot name a lock file that does not exist yet. It names this empty file instead,
// which lock_update touches on storing a result for a source of that name. NULL with no cache.
const char *lock_stand_in(struct arena *arena, const char *source);

// Stores each result in place of any with the same file, GPU and toolkit; one with no kernels and
// no flags only removes. Atomic, and safe beside other writers. An unreadable file is left as it
// is.
bool lock_update(struct arena *arena, const char *path, const struct lock *changes,
                 struct error *error);
