// Writing a tuning's results into the lock files of its sources.
#pragma once

#include "tune/confirm.h"

// A lock file that cannot be read should stop us before the search, not after it.
bool save_check(struct tuner *tuner, struct error *error);
// With no gain this removes the earlier results, which the new measurements have not borne out.
// `saved` gains the files that were given a result.
bool save_results(struct tuner *tuner, const struct confirmation *confirmation,
                  struct strvec *saved, struct error *error);
