// The charts of a tuning's page. Each is SVG in percentages, so its text keeps its size at any
// width.
#pragma once

#include "base/text.h"
#include "tune/result.h"

void chart_kernel_times(struct strbuf *page, const struct tune_result *result);
// Adds all of a searched kernel's charts.
void chart_search(struct strbuf *page, const struct kernel_result *kernel,
                  struct tolerance tolerance);
