// Compiles many configurations of a bare kernel in one run of cicc. Most of a small kernel's
// compile is the reading of CUDA's headers, so those are read once, and the user's own text follows
// for each configuration in a namespace of its own. A batch that does not compile is split up.
#pragma once

#include "tune/sweep/sweep.h"

struct batches;

// Each configuration that builds is passed to `built`, with its cubin set and its kernel's symbol.
// NULL if nvcc's stages are not of a form that allows this.
struct batches *batches_new(struct tuner *tuner, const char *kernel,
                            void (*built)(struct tuner *, struct configuration *,
                                          const char *symbol));
void batches_start(struct batches *batches, struct configuration **configurations, size_t count);
void batches_cancel(struct batches *batches);
