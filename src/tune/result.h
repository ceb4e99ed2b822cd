// What a tuning found, in the form that reports show.
#pragma once

#include "explain/subject.h"
#include "replay/compare.h"
#include "tune/stats.h"

enum outcome {
    OUTCOME_CHOSEN,
    OUTCOME_ALLOWED,
    OUTCOME_NOT_ALLOWED, // timed, but its results or its settings need the user's leave
    OUTCOME_FAILED,      // did not build or run, or breaks a safety rule
    OUTCOME_UNTRIED,     // the budget ran out
};

struct candidate_result {
    const char *settings; // as recipe_describe gives them
    enum outcome outcome;
    const char *reason;      // for a failure
    struct interval speedup; // at the replayed launches; the estimate is 0 if it was not timed
    struct difference difference;
    unsigned registers;
    double miss_speedup; // where its guards fail; 0 if that was not timed
};

struct kernel_result {
    const char *name, *title, *file;
    uint64_t launches;
    double share;
    double seconds_before, seconds_after; // in one run of the workload
    const char *method;   // "replay", "whole builds", or NULL if it was not searched
    const char *settings; // NULL if it keeps the baseline's
    const char *caution;  // why its precision was kept, or NULL
    VEC(struct candidate_result) candidates;
};

// Something faster than the result, which only the user can allow.
struct advice {
    const char *kernel, *settings;
    double speedup;
    struct difference difference;
    const char *remedy;
};

struct tune_result {
    const char *command; // that repeats this tuning
    const char *gpu, *toolkit;
    struct tolerance tolerance;
    bool by_clock; // times are the whole program's, not its kernels'

    bool gain;
    const char *refusal; // with no gain: what became of the best candidate, or NULL
    struct interval speedup;
    double seconds_before, seconds_after;
    struct difference difference; // in what the program copied back

    VEC(struct kernel_result) kernels;           // those that were launched, most time first
    struct explain_subjects sources;             // of those kernels
    const char *flags;                           // chosen for whole files, or NULL
    VEC(struct candidate_result) configurations; // of macros and host options
    VEC(struct advice) advice;
    struct strvec notes;
    struct strvec saved; // the lock files written

    size_t candidates, distinct; // recipes, and different pieces of machine code among them
    double seconds, program_seconds;
    size_t peak_bytes; // of the tuner's own memory
};
