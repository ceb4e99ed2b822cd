#include "report/explain_page.h"

#include "explain/findings.h"
#include "report/explain_text.h"
#include "report/html.h"
#include "report/terminal.h"

enum { LONGEST_NAME = 160 };

// A template's full name can fill a screen, so the rest waits behind a click.
static void add_name(struct strbuf *page, const struct kernel_facts *kernel) {
    const char *brief = terminal_fit(page->arena, kernel->title, LONGEST_NAME);
    html(page, "<code>%s</code>", brief);
    if (strlen(kernel->title) > LONGEST_NAME)
        html(page, "<details><summary>Full name</summary><code>%s</code></details>",
             kernel->signature);
}

static void add_entry(struct strbuf *page, const char *term, const char *text) {
    html(page, "<dt>%s</dt><dd>", term);
    html_words(page, text);
    html(page, "</dd>\n");
}

static void add_finding(struct strbuf *page, const struct finding *finding) {
    const struct finding_definition *definition = &finding_definitions[finding->kind];
    html(page,
         "<section class='card finding'><h3>%s</h3><dl>\n<dt>Where</dt><dd><code>%s</code></dd>\n",
         definition->title, finding_place(page->arena, finding));
    add_entry(page, "Cost", finding_cost(page->arena, finding));
    add_entry(page, "Fix", definition->fix);
    html(page, "</dl></section>\n");
}

static void add_kernel(struct strbuf *page, const struct kernel_facts *kernel) {
    const struct resources *used = &kernel->resources;
    html(page, "<tr><td>");
    add_name(page, kernel);
    html(page,
         "</td><td title='Registers'>%u</td><td title='Spills'>%u</td><td title='Stack'>%u</td>"
         "<td title='Shared'>%u</td><td title='Block'>%u</td><td title='Occupancy'>%s</td></tr>\n",
         used->registers, used->spill_stores + used->spill_loads, used->stack, used->shared,
         kernel->occupancy.block_size, occupancy_describe(page->arena, &kernel->occupancy));
}

void explain_page_add_build(struct strbuf *page, const struct build_facts *build,
                            const char *which) {
    html(page, "<h2>Findings%s</h2>\n", which);
    if (!build->findings.count) html(page, "<p>%s</p>\n", findings_answer(page->arena, build));
    VEC_EACH (finding, &build->findings) add_finding(page, finding);
    if (!build->kernels.count) return;
    html(page, "<h2>Resources</h2>\n<div class='card'><table class='kernels'>\n<tr><th>Kernel</th>"
               "<th>Registers</th><th>Spills</th><th>Stack</th><th>Shared</th><th>Block</th>"
               "<th>Occupancy (limit)</th></tr>\n");
    VEC_EACH (kernel, &build->kernels) add_kernel(page, kernel);
    html(page, "</table></div>\n<p class='quiet'>Sizes are in bytes. Occupancy is for the block "
               "size shown, with no dynamic shared memory.</p>\n");
}

static void add_pair(struct strbuf *page, const struct kernel_pair *pair) {
    html(page, "<section class='card'>");
    add_name(page, pair_kernel(pair));
    if (pair_remark(pair)) {
        html(page, "<p class='quiet'>%s</p></section>\n", pair_remark(pair));
        return;
    }
    html(page, "<table>\n<tr><th></th><th>This</th><th>Other</th></tr>\n");
    struct contrast_rows rows = pair_rows(page->arena, pair);
    VEC_EACH (row, &rows)
        html(page, "<tr><td>%s</td><td>%s</td><td>%s</td></tr>\n", row->name, row->ours,
             row->theirs);
    html(page, "</table></section>\n");
}

static void add_comparison(struct strbuf *page, const struct explanation *explanation) {
    const struct comparison *comparison = &explanation->comparison;
    html(page, "<dl class='card'>\n");
    add_entry(page, "This", build_describe(page->arena, &explanation->build));
    add_entry(page, "Other", build_describe(page->arena, &comparison->other));
    html(page, "</dl>\n");
    if (comparison->causes.count) {
        html(page, "<h2>Differences, the likeliest cause first</h2>\n<div class='card'><ol>\n");
        VEC_EACH (cause, &comparison->causes)
            html(page, "<li>%s</li>\n", cause_describe(page->arena, cause));
        html(page, "</ol></div>\n");
    }
    html(page, "<h2>Kernel by kernel</h2>\n<div class='pair'>\n");
    VEC_EACH (pair, &comparison->pairs) add_pair(page, pair);
    html(page, "</div>\n<p class='quiet'>%s</p>\n", pair_rows_legend);
}

struct strbuf explain_page(struct arena *arena, const struct explanation *explanation) {
    const struct build_facts *build = &explanation->build;
    const char *against = explanation->comparison.against;
    struct strbuf page = html_begin(arena, "--explain", explanation_answer(arena, explanation),
                                    against ? arena_printf(arena, "Against %s", against)
                                            : build_describe(arena, build));
    if (against) add_comparison(&page, explanation);
    explain_page_add_build(&page, build, against ? " in this build" : "");
    struct strvec notes = explanation_notes(arena, explanation);
    html_end(&page, &notes, explanation->command);
    return page;
}
