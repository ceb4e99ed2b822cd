// Keeps a specialised body rounding as the general one does.
//
// Compilers fuse a multiplication into the addition that uses it, which skips a rounding. Constants
// can remove a branch that stood between the two, and so change results. Running the code shows
// that only on the paths that the input takes; these checks read all of it.
#pragma once

#include "code/ptx.h"

// The registers that the body's floating-point additions read.
struct map rounding_addends(struct arena *arena, struct span body);
// Whether this is a multiplication that ptxas may fuse, though no addition reads it directly.
bool rounding_needs_pin(const struct map *addends, const struct ptx_statement *statement);

// Whether some statement of the kernel has a kind of arithmetic in `specialised` that it lacks in
// `general`, or has only fused sums left. Both modules need line information.
bool rounding_differs(const struct ptx_module *general, const struct ptx_module *specialised,
                      const char *kernel);
