// The program behind --autotune and --explain, which the wrapper hands over to so that it stays
// small itself.
#include "cli/autotune.h"
#include "cli/explain.h"
#include "cli/print.h"
#include "explain/options.h"
#include "nvcc/args.h"
#include "report/terminal.h"
#include "tune/options.h"

enum { USAGE_WIDTH = 24 };

static const struct mode {
    const char *word, *usage, *purpose;
    const struct own_option *options;
    int (*run)(struct arena *arena, const struct strvec *words);
} modes[] = {
    {"--autotune", "FILE... [nvcc flags] [options] [-- program arguments]",
     "Times candidate builds on the card, checks their results and saves the winner.",
     tune_option_table, autotune_command},
    {"--explain", "FILE... [nvcc flags] [options]",
     "Says why a build may be slow, and what to change. It needs no card.", explain_option_table,
     explain_command},
};

static int print_help(struct arena *arena, const struct mode *mode) {
    printf("nvcc-tuned %s %s\n\n%s\n\n", mode->word, mode->usage, mode->purpose);
    for (const struct own_option *option = mode->options; option->usage; option++)
        terminal_paragraph(stdout, STYLE_PLAIN,
                           arena_printf(arena, "  %-*s ", USAGE_WIDTH, option->usage),
                           option->help);
    return 0;
}

static int dispatch(struct arena *arena, const struct strvec *words) {
    const struct mode *mode = NULL;
    bool wants_help = false;
    struct error error;
    struct nvcc_args args = nvcc_args_parse(arena, words);
    VEC_EACH (arg, &args.list) {
        if (text_equal(arg->word, "--")) break;
        wants_help |= nvcc_arg_is(arg, "--help");
        for (const struct mode *named = modes; named < modes + COUNT_OF(modes); named++) {
            if (!text_equal(arg->word, named->word)) continue;
            if (mode && mode != named) {
                error_format(&error, "%s and %s cannot be used together", mode->word, named->word);
                return print_error(&error);
            }
            mode = named;
        }
    }
    if (mode) return wants_help ? print_help(arena, mode) : mode->run(arena, words);
    error_format(&error, "--autotune or --explain must come before any --");
    return print_error(&error);
}

int main(int argc, char **argv) {
    // Static, so that it is still reachable when the process exits.
    static struct arena arena;
    struct strvec words = {0};
    for (int i = 1; i < argc; i++) strvec_push(&arena, &words, argv[i]);
    return dispatch(&arena, &words);
}
