// --toolkit: the same workload under other CUDA toolkits, beside this one's untuned and tuned
// builds.
#pragma once

#include "tune/confirm.h"

// Finds each, so that a mistake shows before the search.
bool toolkits_check(struct tuner *tuner, struct error *error);
// Adds a note on each.
bool toolkits_compare(struct tuner *tuner, const struct confirmation *confirmation,
                      struct error *error);
