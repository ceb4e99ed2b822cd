// Kernel names as their author wrote them. A program that calls these links the C++ runtime.
#pragma once

#include "base/vec.h"

// Such as "void blur<float>(float*, int)". A name that is not mangled comes back unchanged.
const char *demangle(struct arena *arena, const char *name);
// The same without the return type and the parameters: "blur<float>".
const char *demangle_brief(struct arena *arena, const char *name);
// The parameters' types; empty for a name that is not mangled.
struct strvec demangle_parameters(struct arena *arena, const char *name);
