// What a buffer of a --launch starts with: seeded random numbers, a constant, or a file.
#pragma once

#include "tune/bare/call.h"

// Checks a buffer's file, and gives the buffer its length if it has none. `*offset` is where the
// elements start. A file that is shorter than the buffer is followed by zeros.
bool buffer_measure(struct call_argument *buffer, uint64_t *offset, struct error *error);
// Writes `count` elements, from the `first`. Each seed gives other random numbers.
bool buffer_fill(const struct call_argument *buffer, uint64_t seed, uint64_t first, size_t count,
                 char *bytes, struct error *error);
