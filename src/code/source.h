// Edits the preprocessed CUDA source that cicc is about to read. The user's files are never
// touched.
#pragma once

#include "base/span.h"
#include "code/guard.h"

// Adds "f" to unsuffixed floating-point literals in device functions, except in system headers and
// files under `toolkit`. Returns how many it changed.
size_t source_demote_literals(struct arena *arena, struct span *source, const char *toolkit);

// Tells the compiler a guard's facts at the start of each kernel with this identifier.
// Only the body of the kernel that the guard was made for is of any use afterwards, and
// only behind that guard. Returns how many definitions it changed.
size_t source_assume(struct arena *arena, struct span *source, const char *identifier,
                     const struct guard *guard);
