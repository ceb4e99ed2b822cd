// The closing table of --autotune.
#pragma once

#include "tune/result.h"

#include <stdio.h>

void tune_table_print(struct arena *arena, FILE *stream, const struct tune_result *result);
// Such as "identical bits" or "largest error 4e-07 relative, 3e-05 absolute".
const char *difference_describe(struct arena *arena, struct difference difference);
// The result in one sentence.
const char *tune_answer(struct arena *arena, const struct tune_result *result);
