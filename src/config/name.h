// Names as people write them: letter case does not count, and a dash equals an underscore.
#pragma once

#include "base/error.h"
#include "base/vec.h"

bool name_equal(const char *a, const char *b);
// In lower case, with `separator` for each dash and underscore.
char *name_normalise(struct arena *arena, const char *name, char separator);

// Finds `name` among `choices`. If it is not there, the error names the nearest and lists them;
// `what` is a noun such as "key".
bool name_choose(struct arena *arena, const char *what, const char *name,
                 const struct strvec *choices, size_t *index, struct error *error);
