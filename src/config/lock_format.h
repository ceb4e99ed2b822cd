// The text of a lock file. lock.h deals with the file itself.
#pragma once

#include "base/text.h"
#include "config/lock.h"

// With a `file`, it keeps only that source's results, and passes over the others unparsed.
bool lock_parse(struct arena *arena, const char *path, const char *text, size_t size,
                const char *file, struct lock *lock, struct error *error);
// Sorts the results, their kernels and their inputs, and appends the text.
bool lock_emit(struct lock *lock, struct strbuf *text, struct error *error);
