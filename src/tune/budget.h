// Shares the search's time among the kernels, by their part in the workload's.
#pragma once

#include "tune/judge.h"

// Sets the time for searching, once the baseline has been built and recorded.
void budget_set(struct tuner *tuner);
// Whole builds are slow to judge, so with no --budget they get time of their own.
void budget_allow_whole_builds(struct tuner *tuner);
// Runs the search or the verification that is due at the judge's stop, within its share, and marks
// the stop as served unless the judge is lost.
void budget_spend(struct judge *judge);
// Whether a --budget has run out.
bool budget_is_over(const struct tuner *tuner);
