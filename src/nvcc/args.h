// An nvcc command line, read the way that nvcc reads it.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "nvcc/options.h"

// An option with its value, an input file, or a word that we do not know.
struct nvcc_arg {
    const struct nvcc_option *option; // NULL for an input or an unknown word
    const char *value;                // NULL if the option takes none
    const char *word, *second_word;   // as written; the second only for a separate value
    const char *holder; // the options file or variable that it stands in; NULL for neither
    bool from_variable; // directly or through an options file
};

// In the order that nvcc sees them. An options file's content follows the option that names it.
struct nvcc_args {
    VEC(struct nvcc_arg) list;
    bool malformed; // a value or an options file is missing, so nvcc will refuse the command
    bool drained;   // an options file was a pipe, which nvcc cannot read again
};

// Reads NVCC_PREPEND_FLAGS, the words (no argv[0]), NVCC_APPEND_FLAGS and their options files.
bool nvcc_args_read(struct arena *arena, const struct strvec *words, struct nvcc_args *args,
                    struct error *error);
// Reads the words alone. It opens no file.
struct nvcc_args nvcc_args_parse(struct arena *arena, const struct strvec *words);

// Splits at white space outside `quotes`, which go; a backslash escapes. With the double quote
// alone, this is the grammar of an options file. Returns false if a quote is left open.
bool nvcc_split_words(struct arena *arena, const char *text, const char *quotes,
                      struct strvec *words);

// Options are named by either spelling, such as "-o" or "--output-file".
bool nvcc_arg_is(const struct nvcc_arg *arg, const char *name);
bool nvcc_arg_is_input(const struct nvcc_arg *arg);
// The last use of an option, or NULL.
const struct nvcc_arg *nvcc_args_find(const struct nvcc_args *args, const char *name);
// The value of its last use, or NULL.
const char *nvcc_args_value(const struct nvcc_args *args, const char *name);
// The items of a list value: split at commas outside double quotes, with quotes and escapes gone.
struct strvec nvcc_list_items(struct arena *arena, const char *value);

// The argument as written, quoted for a message.
const char *nvcc_arg_text(struct arena *arena, const struct nvcc_arg *arg);
// Appends the argument's one or two words.
void nvcc_arg_push(struct arena *arena, struct strvec *words, const struct nvcc_arg *arg);
// Every word, with options files and flag variables written out, less the options named up to a
// NULL. Run these with nvcc_flag_variables_unset.
struct strvec nvcc_args_without(struct arena *arena, const struct nvcc_args *args, ...)
    __attribute__((sentinel));
// Adds the two flag variables to a `struct command`'s environment as names to unset.
void nvcc_flag_variables_unset(struct arena *arena, struct strvec *environment);
