#include "report/tune_table.h"

#include "report/terminal.h"

enum { TITLE_WIDTH = 40, MOST_UNTUNED_ROWS = 8 };

const char *difference_describe(struct arena *arena, struct difference difference) {
    if (difference.deviation == DEVIATION_NONE) return "identical bits";
    if (difference.deviation == DEVIATION_WRONG) return "wrong results";
    if (difference.relative == 0 || difference.relative > 1e6F)
        return arena_printf(arena, "largest error %.1e absolute", (double)difference.absolute);
    return arena_printf(arena, "largest error %.1e relative, %.1e absolute",
                        (double)difference.relative, (double)difference.absolute);
}

const char *tune_answer(struct arena *arena, const struct tune_result *result) {
    if (!result->gain) return "No gain over the untuned build.";
    return arena_printf(arena, "%.2f times faster (%.2f to %.2f), %s.", result->speedup.estimate,
                        result->speedup.low, result->speedup.high,
                        difference_describe(arena, result->difference));
}

static void print_answer(struct arena *arena, FILE *stream, const struct tune_result *result) {
    const char *measure = result->by_clock ? "Run time" : "Kernel time";
    terminal_paragraph(stream, result->gain ? STYLE_GOOD : STYLE_STRONG, "",
                       tune_answer(arena, result));
    if (!result->gain) {
        if (result->refusal)
            terminal_paragraph(stream, STYLE_PLAIN, "",
                               arena_printf(arena,
                                            "The best candidate was tried in the final binary: %s.",
                                            result->refusal));
        terminal_paragraph(stream, STYLE_PLAIN, "",
                           arena_printf(arena, "%s %s on %s, CUDA %s.", measure,
                                        format_seconds(arena, result->seconds_before), result->gpu,
                                        result->toolkit));
        return;
    }
    terminal_paragraph(stream, STYLE_PLAIN, "",
                       arena_printf(arena, "%s %s -> %s on %s, CUDA %s.", measure,
                                    format_seconds(arena, result->seconds_before),
                                    format_seconds(arena, result->seconds_after), result->gpu,
                                    result->toolkit));
}

static void print_kernel(struct arena *arena, FILE *stream, const struct kernel_result *kernel,
                         bool timed) {
    const char *title = terminal_fit(arena, kernel->title, TITLE_WIDTH);
    if (timed)
        fprintf(stream, "%-*s %5.0f%% %10s %10s %9.2fx\n", TITLE_WIDTH, title, kernel->share * 100,
                format_seconds(arena, kernel->seconds_before),
                format_seconds(arena, kernel->seconds_after),
                kernel->seconds_after > 0 ? kernel->seconds_before / kernel->seconds_after : 1);
    else
        fprintf(stream, "%s\n", title);
    if (kernel->settings) terminal_paragraph(stream, STYLE_PLAIN, "    ", kernel->settings);
    if (kernel->caution)
        terminal_paragraph(stream, STYLE_PLAIN, "    ",
                           arena_printf(arena, "precision limited: %s", kernel->caution));
}

static void print_kernels(struct arena *arena, FILE *stream, const struct tune_result *result) {
    size_t untuned = 0;
    if (!result->kernels.count) return;
    fputc('\n', stream);
    if (!result->by_clock)
        fprintf(stream, "%-*s %6s %10s %10s %10s\n", TITLE_WIDTH, "kernel", "share", "before",
                "after", "speed-up");
    VEC_EACH (kernel, &result->kernels) {
        if (kernel->settings || kernel->caution || ++untuned <= MOST_UNTUNED_ROWS)
            print_kernel(arena, stream, kernel, !result->by_clock);
    }
    if (untuned > MOST_UNTUNED_ROWS)
        fprintf(stream, "and %zu more, untuned\n", untuned - MOST_UNTUNED_ROWS);
}

static void print_advice(struct arena *arena, FILE *stream, const struct tune_result *result) {
    if (!result->advice.count) return;
    fputc('\n', stream);
    terminal_paragraph(stream, STYLE_STRONG, "", "Faster, but not allowed:");
    VEC_EACH (advice, &result->advice) {
        terminal_paragraph(stream, STYLE_PLAIN, "  ",
                           arena_printf(arena, "%s: %.2f times with %s; %s",
                                        terminal_fit(arena, advice->kernel, TITLE_WIDTH),
                                        advice->speedup, advice->settings,
                                        difference_describe(arena, advice->difference)));
        terminal_paragraph(stream, STYLE_PLAIN, "    to allow it: ", advice->remedy);
    }
}

void tune_table_print(struct arena *arena, FILE *stream, const struct tune_result *result) {
    print_answer(arena, stream, result);
    if (result->flags) terminal_paragraph(stream, STYLE_PLAIN, "Flags: ", result->flags);
    print_kernels(arena, stream, result);
    print_advice(arena, stream, result);
    fputc('\n', stream);
    VEC_EACH (note, &result->notes) terminal_paragraph(stream, STYLE_WARNING, "Note: ", *note);
    fprintf(stream,
            "%zu candidates (%zu distinct) in %.1f s, %.1f s of it the program's own runs.\n",
            result->candidates, result->distinct, result->seconds, result->program_seconds);
    VEC_EACH (path, &result->saved)
        terminal_paragraph(stream, STYLE_PLAIN, "", arena_printf(arena, "Saved in %s", *path));
}
