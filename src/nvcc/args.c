#include "nvcc/args.h"

#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// The depth is nvcc's own limit. The others bound files that name each other many times over.
enum { NESTING_LIMIT = 15, FILE_COUNT_LIMIT = 4096, BYTE_LIMIT = 16 << 20 };

static const char prepend_variable[] = "NVCC_PREPEND_FLAGS";
static const char append_variable[] = "NVCC_APPEND_FLAGS";

struct reader {
    struct arena *arena;
    struct nvcc_args *args;
    struct error *error; // NULL to leave options files unopened
    size_t files, bytes;
    bool in_variable;
};

static bool read_words(struct reader *reader, const struct strvec *words, const char *holder,
                       int depth);

bool nvcc_split_words(struct arena *arena, const char *text, const char *quotes,
                      struct strvec *words) {
    char *out = arena_alloc(arena, strlen(text) + 1, 1);
    char quote = '\0';
    while (*text) {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        strvec_push(arena, words, out);
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1] && quote != '\'')
                *out++ = *++text;
            else if (*text == quote)
                quote = '\0';
            else if (!quote && strchr(quotes, *text))
                quote = *text;
            else
                *out++ = *text;
        }
        out++;
    }
    return !quote;
}

struct strvec nvcc_list_items(struct arena *arena, const char *value) {
    struct strvec items = {0};
    char *out = arena_alloc(arena, strlen(value) + 1, 1);
    while (*value) {
        const char *item = out;
        for (bool quoted = false; *value && (quoted || *value != ','); value++) {
            if (*value == '\\' && value[1])
                *out++ = *++value;
            else if (*value == '"')
                quoted = !quoted;
            else
                *out++ = *value;
        }
        if (*value) value++;
        if (out > item) {
            strvec_push(arena, &items, item);
            out++;
        }
    }
    return items;
}

static bool read_options_file(struct reader *reader, const char *path, int depth) {
    struct stat status;
    struct strbuf content;
    if (depth > NESTING_LIMIT || stat(path, &status) != 0 || S_ISDIR(status.st_mode)) {
        reader->args->malformed = true;
        return true;
    }
    if (!file_read(reader->arena, path, BYTE_LIMIT, &content, reader->error)) {
        reader->args->malformed = true;
        return errno != EFBIG;
    }
    reader->bytes += content.length;
    if (++reader->files > FILE_COUNT_LIMIT || reader->bytes > BYTE_LIMIT)
        return error_set(reader->error,
                         "the options files pass the limit of %d files or %d MiB at %s",
                         FILE_COUNT_LIMIT, BYTE_LIMIT >> 20, path);
    reader->args->drained |= !S_ISREG(status.st_mode);
    struct strvec words = {0};
    reader->args->malformed |= !nvcc_split_words(reader->arena, content.text, "\"", &words);
    return read_words(reader, &words, path, depth);
}

static bool read_options_files(struct reader *reader, const char *list, int depth) {
    struct strvec paths = nvcc_list_items(reader->arena, list);
    VEC_EACH (path, &paths) {
        if (!reader->args->malformed && !read_options_file(reader, *path, depth)) return false;
    }
    return true;
}

static bool takes_next_word(const struct nvcc_arg *arg, const char *next) {
    if (!arg->option || arg->value || arg->option->kind == OPTION_FLAG || !next) return false;
    return arg->option->kind != OPTION_OPTIONAL || *next != '-';
}

// An option's value must stand in the same file or variable as the option.
static bool read_words(struct reader *reader, const struct strvec *words, const char *holder,
                       int depth) {
    for (size_t i = 0; i < words->count; i++) {
        struct nvcc_arg arg = {
            .word = words->items[i], .holder = holder, .from_variable = reader->in_variable};
        arg.option = nvcc_option_find(arg.word, &arg.value);
        if (takes_next_word(&arg, i + 1 < words->count ? words->items[i + 1] : NULL))
            arg.value = arg.second_word = words->items[++i];
        if (arg.option && !arg.value && arg.option->kind != OPTION_FLAG) {
            reader->args->malformed |= arg.option->kind != OPTION_OPTIONAL;
            arg.value = "";
        }
        VEC_PUSH(reader->arena, &reader->args->list, arg);
        if (reader->error && arg.value && nvcc_arg_is(&arg, "-optf") &&
            !read_options_files(reader, arg.value, depth + 1))
            return false;
    }
    return true;
}

static bool read_variable(struct reader *reader, const char *name) {
    const char *text = getenv(name);
    struct strvec words = {0};
    strvec_split(reader->arena, &words, text ? text : "", " \t");
    reader->in_variable = true;
    bool ok = read_words(reader, &words, name, 0);
    reader->in_variable = false;
    return ok;
}

bool nvcc_args_read(struct arena *arena, const struct strvec *words, struct nvcc_args *args,
                    struct error *error) {
    *args = (struct nvcc_args){0};
    struct reader reader = {.arena = arena, .args = args, .error = error};
    return read_variable(&reader, prepend_variable) && read_words(&reader, words, NULL, 0) &&
           read_variable(&reader, append_variable);
}

struct nvcc_args nvcc_args_parse(struct arena *arena, const struct strvec *words) {
    struct nvcc_args args = {0};
    read_words(&(struct reader){.arena = arena, .args = &args}, words, NULL, 0);
    return args;
}

bool nvcc_arg_is(const struct nvcc_arg *arg, const char *name) {
    return arg->option &&
           (strcmp(arg->option->short_name, name) == 0 || strcmp(arg->option->name, name) == 0);
}

bool nvcc_arg_is_input(const struct nvcc_arg *arg) {
    return !arg->option && *arg->word && (*arg->word != '-' || !arg->word[1]);
}

const struct nvcc_arg *nvcc_args_find(const struct nvcc_args *args, const char *name) {
    for (size_t i = args->list.count; i-- > 0;) {
        if (nvcc_arg_is(&args->list.items[i], name)) return &args->list.items[i];
    }
    return NULL;
}

const char *nvcc_args_value(const struct nvcc_args *args, const char *name) {
    const struct nvcc_arg *arg = nvcc_args_find(args, name);
    return arg ? arg->value : NULL;
}

void nvcc_arg_push(struct arena *arena, struct strvec *words, const struct nvcc_arg *arg) {
    strvec_push_all(arena, words, arg->word, arg->second_word, NULL);
}

const char *nvcc_arg_text(struct arena *arena, const struct nvcc_arg *arg) {
    struct strvec words = {0};
    nvcc_arg_push(arena, &words, arg);
    return shell_join(arena, &words);
}

struct strvec nvcc_args_without(struct arena *arena, const struct nvcc_args *args, ...) {
    struct strvec names = {0};
    strvec_push(arena, &names, "-optf");
    va_list list;
    va_start(list, args);
    for (const char *name; (name = va_arg(list, const char *));) strvec_push(arena, &names, name);
    va_end(list);

    struct strvec words = {0};
    VEC_EACH (arg, &args->list) {
        bool wanted = true;
        VEC_EACH (name, &names) wanted = wanted && !nvcc_arg_is(arg, *name);
        if (wanted) nvcc_arg_push(arena, &words, arg);
    }
    return words;
}

void nvcc_flag_variables_unset(struct arena *arena, struct strvec *environment) {
    strvec_push_all(arena, environment, prepend_variable, append_variable, NULL);
}
