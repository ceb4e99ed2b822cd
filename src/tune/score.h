// What the measurements so far say about a candidate.
#pragma once

#include "tune/tuner.h"

// Over the baseline, weighted across the stops at which it was timed. 0 if it has not been.
double score_speedup(const struct candidate *candidate);
// The worst that any stop saw.
struct difference score_difference(const struct candidate *candidate);
// Whether it gave acceptable results at each stop so far, and the user allows its settings.
bool score_allowed(const struct candidate *candidate);
// Whether a launch that misses its guards has been seen to cost too much.
bool score_misses_badly(const struct candidate *candidate);
// The speed-up, less a little for each complication, so that a tie goes to the simpler recipe.
double score_merit(const struct candidate *candidate);

// False if an earlier tuning's winner now fails, or has lost half of its gain.
bool score_incumbent_holds(const struct kernel *kernel);

// Whether its merit is enough to prefer it to the baseline.
bool score_is_gain(const struct candidate *candidate);

// What a search or a choice insists on, beyond being allowed.
struct demand {
    const struct recipe *options; // these ptxas options; NULL for any
    unsigned without_topics;
    bool unspecialised;
    bool identical; // bits
    bool proven;    // a finalist, checked at every stop, and cheap on a miss
    bool any_miss;  // whatever a miss costs
};

// The best `most` that meet the demand, best first, each with different machine code.
struct candidates score_best(struct arena *arena, const struct kernel *kernel, struct demand demand,
                             size_t most);
