// Gathers a finished tuning into its result.
#pragma once

#include "tune/confirm.h"
#include "tune/result.h"

void summary_fill(struct tuner *tuner, const struct confirmation *confirmation,
                  struct tune_result *result);
