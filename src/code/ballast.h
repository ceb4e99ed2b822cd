// Code that never runs, added to shift ptxas's choice of instructions.
//
// A move or an integer addition can go to either of two pipelines, and ptxas divides them by a
// count over the whole kernel. That count is wrong for a hot loop that differs from the code around
// it, and a specialised body upsets it for the general one. Ballast for one pipeline sends work to
// the other.
#pragma once

#include "base/text.h"

// `amount` is the pipeline, then the size in eighths of the kernel: "alu2". Adds a test that never
// holds to `tests`, and the ballast after `bodies`.
void ballast_write(const char *amount, struct strbuf *tests, struct strbuf *bodies);
