// Callers that keep a cache of their own, and so must be shown what they cannot see.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

// ccache, sccache or the like, which hashes what we preprocess.
bool caller_is_compiler_cache(struct arena *arena);
// sccache, which runs the stages of --dryrun itself.
bool caller_is_sccache(struct arena *arena);
// PyCUDA, which hashes the output of --version.
bool caller_is_pycuda(struct arena *arena);
