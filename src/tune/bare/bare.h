// The subject of `--autotune FILE --launch CALL`: kernels with no main, which our launcher runs.
#pragma once

#include "tune/bare/call.h"
#include "tune/tuner.h"

extern const struct subject bare_subject;

struct bare_launch {
    const char *text;
    struct kernel *kernel;
    struct kernel_call model; // with each scalar's type, and each buffer's greatest length
};

struct bare {
    VEC(struct bare_launch) launches;
    struct strvec supplied; // -D flags for the macros that the source does not build without
    struct macros defaults;
    const char *tally;
};

// Whether it is we who define this macro in the baseline.
bool bare_supplies(const struct tuner *tuner, const char *macro);
// The launch under these -D flags, ready for the launcher.
bool bare_resolve(struct tuner *tuner, const struct bare_launch *launch, const struct strvec *flags,
                  struct kernel_call *call, struct error *error);
