// A kernel's parameters, as a --launch must supply them.
#pragma once

#include "tune/bare/call.h"
#include "tune/tuner.h"

// Checks the call's arguments against the kernel's, and gives each scalar its type.
bool signature_match(struct arena *arena, const struct kernel *kernel, struct kernel_call *call,
                     struct error *error);
// A call of the kernel for the user to edit.
const char *signature_suggest(struct arena *arena, const struct kernel *kernel);
