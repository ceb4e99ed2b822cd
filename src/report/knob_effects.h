// Which knobs mattered to a kernel, from candidates that differ in one knob alone.
#pragma once

#include "tune/result.h"

struct knob_effect {
    const char *knob;
    const char *best, *worst; // its values in that pair; NULL where it was not set
    double ratio;             // of their speeds; 1 if no pair differs beyond its intervals
};

struct knob_effects {
    struct knob_effect *items;
    size_t count, capacity;
};

// The widest such gap for each knob, the largest first.
struct knob_effects knob_effects(struct arena *arena, const struct kernel_result *kernel);
// Whether it has a speed that means something: it ran, and its results were not wrong.
bool candidate_was_timed(const struct candidate_result *candidate);
