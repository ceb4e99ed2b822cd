// A tuning's result as a web page.
#pragma once

#include "explain/explanation.h"
#include "tune/result.h"

// `untuned` is what --explain says of the same sources, or NULL.
struct strbuf tune_page(struct arena *arena, const struct tune_result *result,
                        const struct build_facts *untuned);
