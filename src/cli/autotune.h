// The --autotune command.
#pragma once

#include "base/vec.h"

// Returns the exit status.
int autotune_command(struct arena *arena, const struct strvec *words);
