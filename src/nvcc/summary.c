#include "nvcc/summary.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

struct family_pattern {
    const char *pattern;
    unsigned family;
};

// In these tables the first match counts, and leading dashes are left out.
static const struct family_pattern host_patterns[] = {
    {"O*", FAMILY_HOST_OPTIMISATION},
    {"optimize*", FAMILY_HOST_OPTIMISATION},
    {"march=*", FAMILY_HOST_CPU},
    {"mcpu=*", FAMILY_HOST_CPU},
    {"mtune=*", FAMILY_HOST_CPU},
    {"mavx*", FAMILY_HOST_CPU},
    {"msse*", FAMILY_HOST_CPU},
    {"mssse3", FAMILY_HOST_CPU},
    {"mfma*", FAMILY_HOST_CPU},
    {"mno-avx*", FAMILY_HOST_CPU},
    {"mno-sse*", FAMILY_HOST_CPU},
    {"mno-fma*", FAMILY_HOST_CPU},
    {"xHost", FAMILY_HOST_CPU},
    {"ffp-contract=*", FAMILY_HOST_CONTRACTION},
    {"ffast-math", FAMILY_HOST_CONTRACTION},
    {NULL, 0},
};

static const struct family_pattern ptxas_patterns[] = {
    {"O*", FAMILY_PTXAS_LEVEL},
    {"opt-level*", FAMILY_PTXAS_LEVEL},
    {"*maxrregcount*", FAMILY_REGISTERS},
    {"maxntid*", FAMILY_REGISTERS},
    {"minnctapersm*", FAMILY_REGISTERS},
    {"[df][ls]cm*", FAMILY_CACHE_POLICY},
    {"def-*-cache*", FAMILY_CACHE_POLICY},
    {"force-*-cache*", FAMILY_CACHE_POLICY},
    {"regUsageLevel*", FAMILY_REGISTER_USAGE},
    {"register-usage-level*", FAMILY_REGISTER_USAGE},
    {"fmad*", FAMILY_PRECISION},
    {"arch*", FAMILY_ARCHITECTURE},
    {"gpu-name*", FAMILY_ARCHITECTURE},
    {NULL, 0},
};

static const struct family_pattern cicc_patterns[] = {
    {"ftz*", FAMILY_PRECISION},
    {"prec[-_]*", FAMILY_PRECISION},
    {"fmad*", FAMILY_PRECISION},
    {"fast-math", FAMILY_PRECISION},
    {NULL, 0},
};

// In the order of the bits of enum family.
static const char *const family_names[] = {
    "the architecture", "precision",    "host optimisation", "the host CPU",     "registers",
    "the ptxas level",  "cache policy", "register usage",    "host contraction",
};

const char *family_name(unsigned families) { return family_names[__builtin_ctz(families)]; }

// CMake has nvcc forward the words that it does not know to the host compiler.
static bool reaches_host_compiler(const struct nvcc_arg *arg) {
    return arg->option ? nvcc_arg_is(arg, "-Xcompiler") : *arg->word == '-';
}

struct strvec nvcc_arg_forwarded(struct arena *arena, const struct nvcc_arg *arg) {
    struct strvec words = {0};
    struct strvec items = nvcc_list_items(arena, arg->value ? arg->value : arg->word);
    VEC_EACH (item, &items) nvcc_split_words(arena, *item, "\"'", &words);
    return words;
}

static unsigned match_family(const struct family_pattern *patterns, const char *word) {
    if (*word != '-') return 0;
    while (patterns->pattern && fnmatch(patterns->pattern, word + strspn(word, "-"), 0) != 0)
        patterns++;
    return patterns->family;
}

unsigned nvcc_arg_families(struct arena *arena, const struct nvcc_arg *arg) {
    const struct family_pattern *patterns = NULL;
    if (reaches_host_compiler(arg)) patterns = host_patterns;
    if (nvcc_arg_is(arg, "-Xptxas")) patterns = ptxas_patterns;
    if (nvcc_arg_is(arg, "-Xcicc")) patterns = cicc_patterns;
    if (!patterns) return arg->option ? arg->option->family : 0;

    unsigned families = 0;
    struct strvec words = nvcc_arg_forwarded(arena, arg);
    VEC_EACH (word, &words) families |= match_family(patterns, *word);
    return families;
}

// Whether the host compiler is asked for debug information once it has seen this argument.
static bool host_debug_after(struct arena *arena, const struct nvcc_arg *arg, bool before) {
    static const char *const patterns[] = {"-g", "-g[1-3]", "-ggdb*", "-gdwarf*"};
    if (!reaches_host_compiler(arg)) return before || nvcc_arg_is(arg, "-g");
    struct strvec words = nvcc_arg_forwarded(arena, arg);
    VEC_EACH (word, &words) {
        if (text_equal(*word, "-g0")) before = false;
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            before |= fnmatch(patterns[i], *word, 0) == 0;
    }
    return before;
}

struct nvcc_summary nvcc_summarise(struct arena *arena, const struct nvcc_args *args) {
    struct nvcc_summary summary = {0};
    bool host_debug = false;
    VEC_EACH (arg, &args->list) {
        unsigned families = nvcc_arg_families(arena, arg);
        summary.families |= families;
        host_debug = host_debug_after(arena, arg, host_debug);
        if (!arg->option) continue;
        summary.phase = MAX(summary.phase, arg->option->phase);
        summary.lto |= families & FAMILY_ARCHITECTURE && strstr(arg->value, "lto_");
    }
    summary.debug = nvcc_args_find(args, "-G") ||
                    (host_debug && !(summary.families & FAMILY_HOST_OPTIMISATION));
    summary.relocatable =
        nvcc_args_find(args, "-dc") || text_equal(nvcc_args_value(args, "-rdc"), "true");
    summary.lto |= nvcc_args_find(args, "-dlto") || nvcc_args_find(args, "-lto");
    summary.verbose = nvcc_args_find(args, "-v");
    summary.dry_run = nvcc_args_find(args, "-dryrun");
    summary.lists_dependencies = summary.phase == PHASE_DEPENDENCIES ||
                                 nvcc_args_find(args, "-MD") || nvcc_args_find(args, "-MMD");
    return summary;
}

enum language nvcc_input_language(const char *input, const char *forced) {
    static const char *const host_suffixes[] = {".c", ".cc", ".cpp", ".cxx", ".C", ".c++"};
    if (forced) return text_equal(forced, "cu") ? LANGUAGE_CUDA : LANGUAGE_HOST;
    if (text_ends_with(input, ".cu")) return LANGUAGE_CUDA;
    for (size_t i = 0; i < COUNT_OF(host_suffixes); i++) {
        if (text_ends_with(input, host_suffixes[i])) return LANGUAGE_HOST;
    }
    return LANGUAGE_NONE;
}
