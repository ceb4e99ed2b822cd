// What we know about each of nvcc's options.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Flags that decide the same thing. Once one is set, we add no other of its family.
// These are bits, so that an `unsigned` holds a set of them.
enum family {
    FAMILY_ARCHITECTURE = 1 << 0,
    FAMILY_PRECISION = 1 << 1,
    FAMILY_HOST_OPTIMISATION = 1 << 2,
    FAMILY_HOST_CPU = 1 << 3,
    FAMILY_REGISTERS = 1 << 4,
    FAMILY_PTXAS_LEVEL = 1 << 5,
    FAMILY_CACHE_POLICY = 1 << 6,   // ptxas -dlcm, -dscm, -flcm, -fscm
    FAMILY_REGISTER_USAGE = 1 << 7, // ptxas -regUsageLevel
    FAMILY_HOST_CONTRACTION = 1 << 8,
};

// Where nvcc stops. Of several on one command line, the last in this list counts.
enum phase {
    PHASE_LINK, // also -run and -shared
    PHASE_LIBRARY,
    PHASE_DEVICE_LINK,
    PHASE_COMPILE, // -c, -dc, -dw
    PHASE_CUDA,
    PHASE_FATBIN,
    PHASE_CUBIN,
    PHASE_PTX,
    PHASE_IR, // -optix-ir, -ltoir
    PHASE_PREPROCESS,
    PHASE_DEPENDENCIES, // -M, -MM
    PHASE_QUERY,        // --version, --help, --list-gpu-arch: nothing is built
};

enum option_kind {
    OPTION_FLAG,
    OPTION_VALUE,
    OPTION_LIST,     // values with commas between them; may be repeated
    OPTION_OPTIONAL, // takes the next word unless it is an option
};

enum option_trait {
    OPTION_GLUED = 1 << 0,      // the value may follow the short name directly, as in -O3
    OPTION_RESTRICTED = 1 << 1, // runs a program or chooses what is written: not for a file to set
    OPTION_QUOTED = 1 << 2,     // nvcc puts the value in double quotes for its shell
};

struct nvcc_option {
    const char *name;
    const char *short_name; // may be empty
    enum option_kind kind;
    unsigned traits;
    unsigned family;
    enum phase phase;
};

extern const struct nvcc_option nvcc_options[];
extern const size_t nvcc_option_count;

// The option that a word spells, or NULL. `*value` is the value within the word, or NULL.
const struct nvcc_option *nvcc_option_find(const char *word, const char **value);
