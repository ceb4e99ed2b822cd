// The command line of --explain.
#pragma once

#include "nvcc/own_options.h"

struct explain_options {
    struct strvec words; // files, nvcc flags and --tuned-* settings
    const char *against;
    long block_size; // 0 if not given
    const char *json, *report;
};

extern const struct own_option explain_option_table[];

// `words` has no argv[0].
bool explain_options_parse(struct arena *arena, const struct strvec *words,
                           struct explain_options *options, struct error *error);
// The words of the build that --against names.
bool explain_other_words(struct arena *arena, const struct explain_options *options,
                         struct strvec *words, struct error *error);
