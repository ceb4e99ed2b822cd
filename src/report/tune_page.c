#include "report/tune_page.h"

#include "report/explain_page.h"
#include "report/html.h"
#include "report/terminal.h"
#include "report/tune_charts.h"
#include "report/tune_table.h"

enum { LONGEST_NAME = 120 };

static void add_tile(struct strbuf *page, const char *name, const char *value) {
    html(page, "<div class='card'><span class='quiet'>%s</span><b>%s</b></div>\n", name, value);
}

static void add_tiles(struct strbuf *page, const struct tune_result *result) {
    struct arena *arena = page->arena;
    html(page, "<div class='tiles'>\n");
    add_tile(page, result->by_clock ? "Run time, untuned" : "Kernel time, untuned",
             format_seconds(arena, result->seconds_before));
    if (result->gain) add_tile(page, "Tuned", format_seconds(arena, result->seconds_after));
    add_tile(page, "Candidates tried", arena_printf(arena, "%zu", result->candidates));
    add_tile(page, "Tuning took", format_seconds(arena, result->seconds));
    html(page, "</div>\n");
    if (!result->gain && result->refusal)
        html(page, "<p>The best candidate was tried in the final binary: %s.</p>\n",
             result->refusal);
}

static void add_advice(struct strbuf *page, const struct tune_result *result) {
    if (result->advice.count) html(page, "<h2>Faster, but not allowed</h2>\n");
    VEC_EACH (advice, &result->advice)
        html(page,
             "<dl class='card finding'><dt>Kernel</dt><dd><code>%s</code></dd>\n"
             "<dt>Gain</dt><dd>%.2f times with <code>%s</code>; %s</dd>\n<dt>To "
             "allow</dt><dd>%s</dd></dl>\n",
             terminal_fit(page->arena, advice->kernel, LONGEST_NAME), advice->speedup,
             advice->settings, difference_describe(page->arena, advice->difference),
             advice->remedy);
}

static void add_kernel(struct strbuf *page, const struct kernel_result *kernel,
                       struct tolerance tolerance) {
    html(page, "<h2>Search for <code>%s</code></h2>\n<p>In <code>%s</code>, timed by %s. ",
         terminal_fit(page->arena, kernel->title, LONGEST_NAME), kernel->file, kernel->method);
    if (kernel->settings)
        html(page, "Chosen: <code>%s</code>.", kernel->settings);
    else
        html(page, "It keeps the untuned settings.");
    if (kernel->caution) html(page, " Precision is limited: %s.", kernel->caution);
    html(page, "</p>\n");
    chart_search(page, kernel, tolerance);
}

static void add_configurations(struct strbuf *page, const struct tune_result *result) {
    if (!result->configurations.count) return;
    struct kernel_result whole = {
        .candidates = {result->configurations.items, result->configurations.count, 0}};
    html(page, "<h2>Search for macros and flags</h2>\n");
    if (result->flags)
        html(page, "<p>Chosen for whole files: <code>%s</code>.</p>\n", result->flags);
    chart_search(page, &whole, result->tolerance);
}

struct strbuf tune_page(struct arena *arena, const struct tune_result *result,
                        const struct build_facts *untuned) {
    struct strbuf page =
        html_begin(arena, "--autotune", tune_answer(arena, result),
                   arena_printf(arena, "%s, CUDA %s", result->gpu, result->toolkit));
    add_tiles(&page, result);
    if (result->flags) html(&page, "<p>Flags: <code>%s</code></p>\n", result->flags);
    if (!result->by_clock) chart_kernel_times(&page, result);
    add_advice(&page, result);
    add_configurations(&page, result);
    VEC_EACH (kernel, &result->kernels) {
        if (kernel->method && kernel->candidates.count)
            add_kernel(&page, kernel, result->tolerance);
    }
    if (untuned) explain_page_add_build(&page, untuned, " before tuning");
    html_end(&page, &result->notes, result->command);
    return page;
}
