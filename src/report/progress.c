#include "report/progress.h"

#include "report/terminal.h"

static const double redraw_seconds = 0.1;
static const double piped_seconds = 10;
static const double piped_step_seconds = 0.5;

static uint64_t shown_step;
static double shown_at;

void progress_show(const struct progress *progress) {
    bool redraws = terminal_is_interactive(stderr);
    uint64_t step = hash_text(0, progress->step);
    double pause = step == shown_step ? piped_seconds : piped_step_seconds;
    if (shown_step &&
        clock_seconds() - shown_at < (redraws ? redraw_seconds * (step == shown_step) : pause))
        return;
    shown_step = step;
    shown_at = clock_seconds();
    struct arena arena = {0};
    struct strbuf tail = strbuf_new(&arena);
    if (progress->total) strbuf_printf(&tail, ", %zu/%zu built", progress->done, progress->total);
    if (progress->seconds_left >= 0)
        strbuf_printf(&tail, ", up to %.0f s left", ceil(progress->seconds_left));
    const char *what = terminal_fit(&arena, progress->step,
                                    TERMINAL_WIDTH - 1 - strlen("nvcc-tuned: ") - tail.length);
    fprintf(stderr, redraws ? "\rnvcc-tuned: %s%s\033[K" : "nvcc-tuned: %s%s\n", what, tail.text);
    arena_release(&arena);
}

void progress_clear(void) {
    if (shown_step && terminal_is_interactive(stderr)) fputs("\r\033[K", stderr);
}
