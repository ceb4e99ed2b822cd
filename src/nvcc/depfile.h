// The dependency file of -MD and -MMD. nvcc writes it itself, so whoever runs its stages must too.
#pragma once

#include "base/span.h"
#include "nvcc/args.h"

// A line of preprocessed source that reads: # LINE "FILE" FLAGS.
struct line_marker {
    struct span file; // with backslashes before quotes and backslashes
    bool enters, system;
};

bool line_marker_read(struct span line, struct line_marker *marker);

// The source, then each file that it includes, from the preprocessor's outputs for it.
bool depfile_inputs(struct arena *arena, const struct strvec *preprocessed, bool with_system,
                    struct strvec *inputs, struct error *error);
bool depfile_write(struct arena *arena, const struct nvcc_args *args,
                   const struct strvec *preprocessed, const char *path, struct error *error);
