// Which flags a setting may add. nvcc runs its tools through a shell, and several options name a
// program to run, so a flag from a file could otherwise be a command.
#pragma once

#include "nvcc/args.h"

// No flag may hold text that the shell would act on. One `from_file` must also be an option that
// only changes how code is compiled.
bool nvcc_arg_trusted(struct arena *arena, const struct nvcc_arg *arg, bool from_file,
                      struct error *error);
