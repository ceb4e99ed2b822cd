// Statistics over timings. Pure functions.
#pragma once

#include "base/vec.h"

struct samples {
    double *items;
    size_t count, capacity;
};

struct interval {
    double estimate, low, high;
};

enum verdict { VERDICT_UNCLEAR, VERDICT_GAIN, VERDICT_NO_GAIN };

// Of the latest few, since a card's clocks drift. 0 with none.
double stats_median(const struct samples *samples);
// How many times faster `tuned` is, with a 99.8% interval. Under three samples in all, that is
// unbounded.
struct interval stats_speedup(const struct samples *baseline, const struct samples *tuned);
// Strict enough to be asked again after each further sample.
enum verdict stats_judge(const struct samples *baseline, const struct samples *tuned);
