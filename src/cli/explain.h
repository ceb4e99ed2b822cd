// The --explain command.
#pragma once

#include "base/vec.h"

// Returns the exit status.
int explain_command(struct arena *arena, const struct strvec *words);
