// nvcc-tuned itself: picks the command that the words ask for.
#include "base/path.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "config/name.h"
#include "config/settings.h"
#include "nvcc/args.h"

#include <string.h>

static int run_engine(struct arena *arena, const struct strvec *words) {
    struct strvec argv = {0};
    strvec_push(arena, &argv, path_installed(arena, "libexec/nvcc-tuned/engine"));
    strvec_append(arena, &argv, words);
    return become_program(&argv, &(struct strvec){0});
}

static const struct {
    const char *word;
    int (*run)(struct arena *arena, const struct strvec *words);
} commands[] = {
    {"--autotune", run_engine},
    {"--explain", run_engine},
    {"--tuned-print", command_print},
    {"--tuned-doctor", command_doctor},
    {"--tuned-profiles", command_profiles},
    {"--tuned-help", command_help},
    {"--tuned-version", command_version},
    {"--tuned-complete", command_complete},
};

struct strvec command_words(struct arena *arena) {
    struct strvec words = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) strvec_push(arena, &words, commands[i].word);
    return words;
}

// Our words without a value are commands, or settings that lack one.
static bool check_own_word(struct arena *arena, const char *word, struct error *error) {
    size_t index = 0;
    if (!text_starts_with(word, "--tuned-") || strchr(word, '=')) return true;
    struct strvec known = command_words(arena);
    for (size_t i = 0; i < KEY_COUNT; i++)
        strvec_push(arena, &known, arena_printf(arena, "--tuned-%s", key_definitions[i].name));
    return name_choose(arena, "option", word, &known, &index, error);
}

static int dispatch(struct arena *arena, const struct strvec *words) {
    struct nvcc_args args = nvcc_args_parse(arena, words);
    struct error error;
    VEC_EACH (arg, &args.list) {
        if (arg->option || !text_starts_with(arg->word, "--")) continue;
        for (size_t i = 0; i < COUNT_OF(commands); i++) {
            if (!text_equal(arg->word, commands[i].word)) continue;
            struct strvec rest = {0};
            VEC_EACH (word, words) {
                if (*word != arg->word || commands[i].run == run_engine)
                    strvec_push(arena, &rest, *word);
            }
            return commands[i].run(arena, &rest);
        }
        if (!check_own_word(arena, arg->word, &error)) return print_error(&error);
    }
    return command_compile(arena, words);
}

int main(int argc, char **argv) {
    struct arena arena = {0};
    struct strvec words = {0};
    for (int i = 1; i < argc; i++) strvec_push(&arena, &words, argv[i]);
    int status = dispatch(&arena, &words);
    arena_release(&arena);
    return status;
}
