// --tuned-help, --tuned-version and --tuned-profiles.
#include "base/text.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "config/profile.h"
#include "config/settings.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "nvcc-tuned: an nvcc that knows the installed card\n"
    "\n"
    "  nvcc-tuned [nvcc arguments]            compile; -v explains each added flag\n"
    "  nvcc-tuned --autotune FILE [-- ARGS]   time candidates and save the winner\n"
    "  nvcc-tuned --explain FILE              say why it is slow; needs no card\n"
    "\n"
    "Add --help to either of the last two for its options.\n"
    "\n"
    "Commands:\n"
    "  --tuned-print     show the resolved command and run nothing\n"
    "  --tuned-doctor    check the toolkit, the cards and the settings\n"
    "  --tuned-profiles  list the profiles\n"
    "  --tuned-help      show this\n"
    "  --tuned-version   show the version of nvcc-tuned\n"
    "\n"
    "Settings, as --tuned-KEY=VALUE, NVCC_TUNED_KEY, or KEY = VALUE in .nvcctune:\n";

int command_help(struct arena *arena, const struct strvec *words) {
    (void)arena, (void)words;
    fputs(usage, stdout);
    for (size_t i = 0; i < KEY_COUNT; i++) {
        const struct key_definition *key = &key_definitions[i];
        printf("  %-12s %s", key->name, key->help);
        if (key->fallback) printf(" (%s)", key->fallback);
        putchar('\n');
    }
    puts("\nSee nvcc-tuned(1) and nvcctune(5).");
    return EXIT_SUCCESS;
}

int command_version(struct arena *arena, const struct strvec *words) {
    (void)arena, (void)words;
    puts("nvcc-tuned " NVCC_TUNED_VERSION);
    return EXIT_SUCCESS;
}

int command_profiles(struct arena *arena, const struct strvec *words) {
    (void)words;
    struct strvec names = profile_names(arena);
    struct strvec warnings = {0};
    struct owner_rule rule = {".", &warnings};
    int status = EXIT_SUCCESS;
    VEC_EACH (name, &names) {
        struct profile profile;
        struct error error;
        if (!profile_load(arena, *name, &rule, &profile, &error)) {
            status = print_error(&error);
            continue;
        }
        struct strbuf architectures = strbuf_new(arena);
        VEC_EACH (number, &profile.architectures) strbuf_printf(&architectures, "sm_%d ", *number);
        printf("%-10s %-14s %s%s\n", *name, architectures.text, profile.description,
               profile.measured ? " (measured on a card)" : "");
    }
    print_lines(&warnings);
    return status;
}
