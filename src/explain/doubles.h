// Whether double precision was the author's choice.
#pragma once

#include "explain/listing.h"

// Whether the function reads or writes doubles, or keeps one in a variable through a loop.
bool doubles_in_code(const struct listing *listing);
// Whether the function around this line, up to the end of that statement, says "double".
bool doubles_in_source(struct span source, unsigned line);
