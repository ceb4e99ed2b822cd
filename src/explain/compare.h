// Two builds kernel by kernel: which is likely to be slower, and why.
#pragma once

#include "explain/explanation.h"

// Fills in `comparison` from its `other`.
void compare_builds(struct arena *arena, const struct build_facts *build,
                    struct comparison *comparison);
// Whether both builds have the kernel, with the same machine code and resources.
bool pair_is_identical(const struct kernel_pair *pair);
