// The names that nvcc gives to kernels and variables.
#pragma once

#include "base/arena.h"

// A mangled name without the parts that depend on the directory or the run. It still demangles.
const char *symbol_stable(struct arena *arena, const char *name);
// The function's own identifier, without scope or template arguments; NULL if that is unclear.
const char *symbol_identifier(struct arena *arena, const char *name);
