// The owner rule: a file that steers a build counts only if it belongs to the user, to root or to
// the owner of the source.
#pragma once

#include "base/vec.h"

struct owner_rule {
    const char *source;      // the source file, or the working directory for a link
    struct strvec *warnings; // gains a line for each file that is skipped
};

// Whether `path` exists and counts.
bool owner_accepts(struct arena *arena, struct owner_rule *rule, const char *path);
