#include "nvcc/targets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct architecture architecture_parse(const char *name) {
    struct architecture parsed = {.name = name, .ptx = text_starts_with(name, "compute_")};
    if (!parsed.ptx && !text_starts_with(name, "sm_") && !text_starts_with(name, "lto_"))
        return parsed;
    const char *digits = strchr(name, '_') + 1;
    char *end = NULL;
    long number = strtol(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || number < 10 || number > 999 ||
        (*end && (end[1] || !strchr("af", *end))))
        return parsed;
    parsed.number = (int)number;
    parsed.suffix = *end;
    return parsed;
}

bool architecture_runs_on(struct architecture code, int capability) {
    if (code.suffix == 'a') return code.number == capability;
    return code.number <= capability &&
           ((code.ptx && !code.suffix) || code.number / 10 == capability / 10);
}

static void add_target(struct arena *arena, struct targets *targets, const struct nvcc_arg *arg,
                       const char *from, const char *code) {
    struct target target = {architecture_parse(from), architecture_parse(code), arg};
    if (target.from.number && target.code.number)
        VEC_PUSH(arena, &targets->list, target);
    else
        targets->open_ended = true;
}

// Lists come bare, in brackets or in quotes, and the quotes are often escaped.
static struct strvec names_in(struct arena *arena, const char *value) {
    struct strvec names = {0};
    strvec_split(arena, &names, value, ",=[]\"\\ ");
    return names;
}

static void add_gencode(struct arena *arena, struct targets *targets, const struct nvcc_arg *arg) {
    struct strvec names = names_in(arena, arg->value);
    struct strvec codes = {0};
    const char *from = "";
    for (size_t i = 0; i < names.count; i++) {
        if (text_equal(names.items[i], "arch") && i + 1 < names.count)
            from = names.items[++i];
        else if (!text_equal(names.items[i], "code"))
            strvec_push(arena, &codes, names.items[i]);
    }
    targets->open_ended |= !codes.count;
    VEC_EACH (code, &codes) add_target(arena, targets, arg, from, *code);
}

static void add_arch(struct arena *arena, struct targets *targets, const struct nvcc_arg *arg,
                     struct strvec codes) {
    const char *from = arg->value;
    struct architecture named = architecture_parse(from);
    if (!codes.count) {
        strvec_push(arena, &codes, from);
        if (named.number && !named.ptx) {
            from = arena_printf(arena, "compute%s", strchr(from, '_'));
            strvec_push(arena, &codes, arena_printf(arena, "compute_%d", named.number));
        }
    }
    VEC_EACH (code, &codes) add_target(arena, targets, arg, from, *code);
}

struct targets nvcc_targets(struct arena *arena, const struct nvcc_args *args) {
    struct targets targets = {0};
    struct strvec codes = {0};
    const struct nvcc_arg *arch = NULL;
    const struct nvcc_arg *code = NULL;
    VEC_EACH (arg, &args->list) {
        if (!arg->option || arg->option->family != FAMILY_ARCHITECTURE) continue;
        if (nvcc_arg_is(arg, "-gencode")) {
            add_gencode(arena, &targets, arg);
        } else if (nvcc_arg_is(arg, "-arch")) {
            arch = arg;
        } else {
            struct strvec names = names_in(arena, arg->value);
            strvec_append(arena, &codes, &names);
            code = arg;
        }
    }
    if (arch) add_arch(arena, &targets, arch, codes);
    // Early toolkits took -code alone.
    else
        VEC_EACH (name, &codes) add_target(arena, &targets, code, *name, *name);
    return targets;
}
