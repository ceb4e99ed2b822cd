// Identifies a kernel's code. The fingerprint follows the kernel's instructions and all that they
// use, and ignores other kernels, line numbers and the directory. Lock files store it.
#pragma once

#include "code/ptx.h"

const char *fingerprint_kernel(struct arena *arena, const struct ptx_module *module,
                               const struct ptx_item *kernel);
// All the module's kernels, in any order.
const char *fingerprint_module(struct arena *arena, const struct ptx_module *module);
