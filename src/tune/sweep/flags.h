// The searches for flags that reach whole files: the --param macros, then host options.
#pragma once

#include "tune/sweep/sweep.h"

struct flag_search {
    struct sweep macros, host;
    const char *unsaved; // why the result must not go into a lock file, or NULL
};

// Gives the tuner its grid of macros, which has one point if there are none.
bool flags_read_params(struct tuner *tuner, struct error *error);
bool flags_are_searched(const struct tuner *tuner);
// Starts what can be built while the baseline runs.
bool flags_begin(struct tuner *tuner, struct flag_search *search, struct error *error);
// Sets the tuner's flags. `shapes` are the baseline's, one for each kernel.
bool flags_search(struct tuner *tuner, struct flag_search *search, const struct shapes *shapes,
                  struct error *error);
// After the confirmation.
void flags_describe(struct tuner *tuner, const struct flag_search *search,
                    struct tune_result *result);
