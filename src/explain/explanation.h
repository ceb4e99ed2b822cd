// What --explain found, in the form that reports show.
#pragma once

#include "code/cubin.h"
#include "explain/occupancy.h"
#include "explain/work.h"

// Those of a whole build come first.
enum finding_kind {
    FINDING_CANNOT_RUN,
    FINDING_DEVICE_DEBUG,
    FINDING_UNOPTIMISED_HOST,
    FINDING_JIT,
    FINDING_DOUBLE,
    FINDING_IEEE_DIVISION,
    FINDING_INTEGER_DIVISION,
    FINDING_ALIASING,
    FINDING_VOLATILE,
    FINDING_LOCAL_ARRAY,
    FINDING_SPILLS,
    FINDING_KIND_COUNT
};

struct finding {
    enum finding_kind kind;
    VEC(struct site) sites; // the costliest first, and never none; line 0 means the whole file
    struct strvec kernels;  // their titles; none for a finding about the build
    double share;           // of the first kernel's estimated work
    const char *cost;       // on this card
};

struct findings {
    struct finding *items;
    size_t count, capacity;
};

struct kernel_facts {
    const char *symbol, *title, *signature;
    const char *file; // the source that it was compiled in
    struct site site; // of its definition
    struct resources resources;
    struct occupancy occupancy;
    struct machine_code code;
    struct mix mix;
};

struct build_facts {
    const char *toolkit;
    const char *flags; // as resolved, quoted for a shell
    const char *card;
    int capability;
    struct hardware hardware;
    const char *arch; // of the machine code that was read
    VEC(struct kernel_facts) kernels;
    struct findings findings; // the gravest first
    struct strvec notes;
};

enum side { SIDE_NEITHER, SIDE_THIS, SIDE_OTHER };

// A difference between two builds that may make one slower.
struct cause {
    enum side slower;
    const char *kernel; // NULL for the whole build
    const char *text;
    double weight; // for ranking: roughly the time that it adds, as a fraction
};

// Either is NULL for a kernel that only one build has.
struct kernel_pair {
    const struct kernel_facts *ours, *theirs;
};

struct comparison {
    const char *against; // as the user wrote it; NULL if nothing was compared
    struct build_facts other;
    enum side slower;
    VEC(struct cause) causes; // the likeliest first
    VEC(struct kernel_pair) pairs;
};

struct explanation {
    const char *command; // that repeats it
    struct build_facts build;
    struct comparison comparison;
};
