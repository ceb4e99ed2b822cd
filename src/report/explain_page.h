// An explanation as a web page.
#pragma once

#include "explain/explanation.h"

struct strbuf explain_page(struct arena *arena, const struct explanation *explanation);
// Adds a build's findings and its table of kernels to a page. `which` ends the heading.
void explain_page_add_build(struct strbuf *page, const struct build_facts *build,
                            const char *which);
