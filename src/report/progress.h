// The tuner's progress on standard error: one line that is redrawn, or a line a step when piped.
#pragma once

#include "tune/tuner.h"

void progress_show(const struct progress *progress);
void progress_clear(void);
