#include "explain/options.h"

#include "base/file.h"
#include "nvcc/args.h"

enum { LARGEST_BLOCK = 1024 };

static bool read_block_size(const struct reading *reading) {
    long *size = &((struct explain_options *)reading->options)->block_size;
    return text_to_long(reading->value, size) && *size > 0 && *size <= LARGEST_BLOCK;
}

const struct own_option explain_option_table[] = {
    {"--against OTHER", "compare with another nvcc, other flags, or both",
     "an nvcc or flags, such as '-arch=sm_80'", NULL, offsetof(struct explain_options, against)},
    {"--block-size N", "threads in a block, for occupancy", "a number from 1 to 1024",
     read_block_size, 0},
    {"--json FILE", "write the explanation as JSON; - is standard output", "a file name", NULL,
     offsetof(struct explain_options, json)},
    {"--report FILE.html", "write the explanation as one web page", "a file name", NULL,
     offsetof(struct explain_options, report)},
    {0},
};

bool explain_options_parse(struct arena *arena, const struct strvec *words,
                           struct explain_options *options, struct error *error) {
    *options = (struct explain_options){0};
    struct strvec arguments = {0};
    return own_options_read(arena, explain_option_table, "--explain", words, options,
                            &options->words, &arguments, error) &&
           (!arguments.count ||
            error_set(error, "--explain runs no program, so it takes no arguments after --"));
}

static bool is_replaced(const struct nvcc_arg *arg, const struct nvcc_args *others) {
    VEC_EACH (other, &others->list) {
        if (!arg->option || !other->option) continue;
        if (arg->option->family & other->option->family & FAMILY_ARCHITECTURE ||
            (arg->option == other->option && arg->option->kind != OPTION_LIST))
            return true;
    }
    return false;
}

bool explain_other_words(struct arena *arena, const struct explain_options *options,
                         struct strvec *words, struct error *error) {
    struct strvec given = {0};
    if (file_exists(options->against))
        strvec_push(arena, &given, options->against);
    else if (!nvcc_split_words(arena, options->against, "\"'", &given))
        return error_set(error, "--against has a quote that is not closed: %s", options->against);
    if (!given.count) return error_set(error, "--against needs an nvcc or flags");
    if (*given.items[0] != '-')
        given.items[0] = arena_printf(arena, "--tuned-nvcc=%s", given.items[0]);
    struct nvcc_args others = nvcc_args_parse(arena, &given);
    struct nvcc_args ours = nvcc_args_parse(arena, &options->words);
    VEC_EACH (other, &others.list) {
        if (nvcc_arg_is_input(other))
            return error_set(error, "--against takes an nvcc and flags, not the file %s",
                             other->word);
    }
    *words = (struct strvec){0};
    VEC_EACH (arg, &ours.list) {
        if (!is_replaced(arg, &others)) nvcc_arg_push(arena, words, arg);
    }
    strvec_append(arena, words, &given);
    return true;
}
