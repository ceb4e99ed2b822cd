// --tuned-complete WORD LINE: the words that start with WORD, for the shells' completion.
#include "base/path.h"
#include "base/process.h"
#include "cli/commands.h"
#include "config/profile.h"
#include "config/settings.h"
#include "nvcc/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct strvec values_of(struct arena *arena, enum key key) {
    struct strvec values = {0};
    if (key == KEY_PROFILE) return profile_names(arena);
    if (key_definitions[key].choices)
        strvec_split(arena, &values, key_definitions[key].choices, " ");
    struct profile profile;
    struct error ignored;
    struct strvec warnings = {0};
    if ((key == KEY_PRECISION || key == KEY_HOST) &&
        profile_load(arena, "generic", &(struct owner_rule){".", &warnings}, &profile, &ignored)) {
        VEC_EACH (mode, key == KEY_HOST ? &profile.host : &profile.precision)
            strvec_push(arena, &values, mode->name);
    }
    return values;
}

static void add_settings(struct arena *arena, const char *word, struct strvec *known) {
    for (size_t key = 0; key < KEY_COUNT; key++) {
        const char *start = arena_printf(arena, "--tuned-%s=", key_definitions[key].name);
        if (!text_starts_with(word, start)) {
            strvec_push(arena, known, start);
            continue;
        }
        struct strvec values = values_of(arena, (enum key)key);
        VEC_EACH (value, &values)
            strvec_push(arena, known, arena_printf(arena, "%s%s", start, *value));
    }
}

// The engine's options are those that its help names.
static void add_engine_options(struct arena *arena, const char *mode, struct strvec *known) {
    struct command command = {0};
    strvec_push_all(arena, &command.argv, path_of_program(arena), mode, "--help", NULL);
    struct strvec words = {0};
    strvec_split(arena, &words, process_run(arena, command).output.text, " \n,.;:=[]()'");
    VEC_EACH (word, &words) {
        if (text_starts_with(*word, "--") && (*word)[2] && !strvec_contains(known, *word))
            strvec_push(arena, known, *word);
    }
}

int command_complete(struct arena *arena, const struct strvec *words) {
    const char *word = words->count > 0 ? words->items[0] : "";
    const char *line = words->count > 1 ? words->items[1] : "";
    struct strvec known = command_words(arena);
    add_settings(arena, word, &known);
    for (size_t i = 0; i < nvcc_option_count; i++)
        strvec_push_all(arena, &known, nvcc_options[i].name, nvcc_options[i].short_name, NULL);
    if (strstr(line, " --autotune ")) add_engine_options(arena, "--autotune", &known);
    if (strstr(line, " --explain ")) add_engine_options(arena, "--explain", &known);
    VEC_EACH (candidate, &known) {
        if (**candidate && text_starts_with(*candidate, word)) puts(*candidate);
    }
    return EXIT_SUCCESS;
}
