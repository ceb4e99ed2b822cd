#include "report/explain_table.h"

#include "explain/findings.h"
#include "report/explain_text.h"
#include "report/terminal.h"

#include <ctype.h>

enum { TITLE_WIDTH = 25, MEASURE_WIDTH = 34, VALUE_WIDTH = 20, MOST_CAUSES = 6 };

// A word that no line could hold, such as a deep path, loses its middle.
static void print_fitted(struct arena *arena, FILE *stream, enum style style, const char *lead,
                         const char *text) {
    struct strvec words = {0};
    strvec_split(arena, &words, text, " ");
    VEC_EACH (word, &words) *word = terminal_fit(arena, *word, TERMINAL_WIDTH - strlen(lead));
    terminal_paragraph(stream, style, lead, strvec_join(arena, &words, " "));
}

static void print_findings(struct arena *arena, FILE *stream, const struct findings *findings) {
    VEC_EACH (finding, findings) {
        char *title = arena_strdup(arena, finding_definitions[finding->kind].title);
        *title = (char)toupper(*title);
        fputc('\n', stream);
        terminal_paragraph(stream, STYLE_WARNING,
                           arena_printf(arena, "%td. ", finding - findings->items + 1), title);
        print_fitted(arena, stream, STYLE_PLAIN, "   where: ", finding_place(arena, finding));
        print_fitted(arena, stream, STYLE_PLAIN, "   cost:  ", finding_cost(arena, finding));
        terminal_paragraph(stream, STYLE_PLAIN,
                           "   fix:   ", finding_definitions[finding->kind].fix);
    }
}

static void print_kernels(struct arena *arena, FILE *stream, const struct build_facts *build) {
    if (!build->kernels.count) return;
    fprintf(stream, "\n%-*s %4s %6s %6s %6s %5s  %s\n", TITLE_WIDTH, "kernel", "regs", "spills",
            "stack", "shared", "block", "occupancy (limit)");
    VEC_EACH (kernel, &build->kernels) {
        const struct resources *used = &kernel->resources;
        bool fits = strlen(kernel->title) <= TITLE_WIDTH;
        const char *title = terminal_fit(arena, kernel->title, TERMINAL_WIDTH);
        if (!fits) fprintf(stream, "%s\n", title);
        fprintf(stream, "%-*s %4u %6u %6u %6u %5u  %s\n", TITLE_WIDTH, fits ? title : "",
                used->registers, used->spill_stores + used->spill_loads, used->stack, used->shared,
                kernel->occupancy.block_size, occupancy_describe(arena, &kernel->occupancy));
    }
    fputs("Sizes are in bytes. Occupancy is for the block size shown (see --block-size).\n",
          stream);
}

static void print_pair(struct arena *arena, FILE *stream, const struct kernel_pair *pair) {
    const char *remark = pair_remark(pair);
    const char *title = terminal_fit(arena, pair_kernel(pair)->title,
                                     TERMINAL_WIDTH - (remark ? strlen(remark) + 2 : 0));
    fputc('\n', stream);
    if (remark) {
        fprintf(stream, "%s: %s\n", title, remark);
        return;
    }
    terminal_paragraph(stream, STYLE_STRONG, "", title);
    fprintf(stream, "  %-*s %*s %*s\n", MEASURE_WIDTH, "", VALUE_WIDTH, "this", VALUE_WIDTH,
            "other");
    struct contrast_rows rows = pair_rows(arena, pair);
    VEC_EACH (row, &rows)
        fprintf(stream, "  %-*s %*s %*s\n", MEASURE_WIDTH, row->name, VALUE_WIDTH, row->ours,
                VALUE_WIDTH, row->theirs);
}

static void print_comparison(struct arena *arena, FILE *stream,
                             const struct explanation *explanation) {
    const struct comparison *comparison = &explanation->comparison;
    print_fitted(arena, stream, STYLE_STRONG, "", comparison_answer(arena, comparison));
    print_fitted(arena, stream, STYLE_PLAIN, "this:  ", build_describe(arena, &explanation->build));
    print_fitted(arena, stream, STYLE_PLAIN, "other: ", build_describe(arena, &comparison->other));
    if (comparison->causes.count > 1) {
        fputs("\nDifferences, the likeliest cause first:\n", stream);
        for (size_t i = 0; i < comparison->causes.count && i < MOST_CAUSES; i++)
            print_fitted(arena, stream, STYLE_PLAIN, arena_printf(arena, "%zu. ", i + 1),
                         cause_describe(arena, &comparison->causes.items[i]));
    }
    if (comparison->causes.count > MOST_CAUSES)
        fprintf(stream, "and %zu smaller ones\n", comparison->causes.count - MOST_CAUSES);
    VEC_EACH (pair, &comparison->pairs) print_pair(arena, stream, pair);
    fprintf(stream, "\n%s\n\n", pair_rows_legend);
    print_fitted(arena, stream, STYLE_STRONG,
                 "This build: ", findings_answer(arena, &explanation->build));
    print_findings(arena, stream, &explanation->build.findings);
}

void explain_table_print(struct arena *arena, FILE *stream, const struct explanation *explanation) {
    const struct build_facts *build = &explanation->build;
    if (explanation->comparison.against) {
        print_comparison(arena, stream, explanation);
    } else {
        print_fitted(arena, stream, build->findings.count ? STYLE_STRONG : STYLE_GOOD, "",
                     findings_answer(arena, build));
        print_fitted(arena, stream, STYLE_PLAIN, "", build_describe(arena, build));
        print_findings(arena, stream, &build->findings);
        print_kernels(arena, stream, build);
    }
    struct strvec notes = explanation_notes(arena, explanation);
    if (notes.count) fputc('\n', stream);
    VEC_EACH (note, &notes) print_fitted(arena, stream, STYLE_WARNING, "Note: ", *note);
}
