// Whatever checks and times a kernel's candidates: a replay at one stop, or whole builds.
#pragma once

#include "tune/race.h"
#include "tune/tuner.h"

struct judge {
    struct tuner *tuner;
    struct kernel *kernel;
    size_t stop;
    bool lost; // it can judge nothing more

    // Whether the candidate can be checked without waiting. May start what it needs.
    bool (*ready)(struct judge *judge, struct candidate *candidate);
    // Runs it once, filling its measurement or its code's failure.
    void (*check)(struct judge *judge, struct candidate *candidate);
    // One time for each entrant, whose items are checked candidates.
    bool (*time)(struct judge *judge, const struct entrant *entrants, size_t count, double *times);
};
