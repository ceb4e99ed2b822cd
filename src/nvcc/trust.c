#include "nvcc/trust.h"

#include "nvcc/summary.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

// What a file may hand to a tool: patterns with blanks between them. Words that are not options
// pass, as the values of those before them.
struct tool_rule {
    const char *option, *allowed, *refused;
};

static const struct tool_rule tool_rules[] = {
    {"-Xcompiler", "-O* -m* -f* -W* -g* -[DUI]?* -std=* -w -pthread -pedantic* -pipe --param*",
     // These load code, run a program, forward further or write a file of their choosing.
     "-W[alp],* -mllvm* -f*[/.]* -f*plugin* -fuse-ld* -fmodule* -fcompare-debug* -foffload* "
     "-fdump* -fopt-info* -f*output* -f*file=* -f*report=* -fprofile-note* -ftime-trace* -gen*"},
    {"-Xptxas",
     "-O* --opt-level* -v --verbose -w -Werror -*warn* -*maxrregcount* -*maxntid* -*minnctapersm* "
     "-[df][ls]cm* --def-* --force-* -regUsageLevel* --register-usage-level* -*fmad* "
     "-*allow-expensive* -*disable-* -*suppress-* -no-bb-merge --dont-merge-basicblocks",
     "-o* --o[!p]* --options* -*[/.]*"},
    {"-Xcudafe", "--diag_* --display_error_number", ""},
    {"-Xlinker", "-rpath* --as-needed --no-as-needed --gc-sections -z", ""},
};

static bool matches_any(struct arena *arena, const char *patterns, const char *word) {
    struct strvec list = {0};
    strvec_split(arena, &list, patterns, " ");
    VEC_EACH (pattern, &list) {
        if (fnmatch(*pattern, word, 0) == 0) return true;
    }
    return false;
}

static const struct tool_rule *tool_rule_for(const struct nvcc_arg *arg) {
    // nvcc can be told to forward unknown words to the host compiler.
    if (!arg->option) return &tool_rules[0];
    for (size_t i = 0; i < COUNT_OF(tool_rules); i++) {
        if (nvcc_arg_is(arg, tool_rules[i].option)) return &tool_rules[i];
    }
    return NULL;
}

static bool is_inert(const struct nvcc_arg *arg, const char *at) {
    unsigned char character = (unsigned char)*at;
    if (iscntrl(character)) return false;
    if (isalnum(character) || character > 127 || strchr("_-+=/.,:%", character)) return true;
    if (!arg->option) return false;
    if (character == '\\') return at[1] == ',';
    if (character == '"') return nvcc_arg_is(arg, "-D");
    if (arg->option->traits & OPTION_QUOTED) return !strchr("$`;", character);
    if (arg->option->family == FAMILY_ARCHITECTURE) return character == '[' || character == ']';
    return character == ' ' && text_starts_with(arg->option->short_name, "-X");
}

// The word that a file may not set, or NULL.
static const char *refused_word(struct arena *arena, const struct nvcc_arg *arg) {
    if (nvcc_arg_is_input(arg)) return arg->word;
    if (arg->option &&
        (arg->option->traits & OPTION_RESTRICTED || arg->option->phase != PHASE_LINK))
        return arg->word;
    const struct tool_rule *rule = tool_rule_for(arg);
    if (!rule) return NULL;
    if (!arg->option && matches_any(arena, rule->refused, arg->word)) return arg->word;
    struct strvec words = nvcc_arg_forwarded(arena, arg);
    VEC_EACH (word, &words) {
        if (**word == '-' &&
            (!matches_any(arena, rule->allowed, *word) || matches_any(arena, rule->refused, *word)))
            return *word;
    }
    return NULL;
}

bool nvcc_arg_trusted(struct arena *arena, const struct nvcc_arg *arg, bool from_file,
                      struct error *error) {
    for (const char *at = arg->value ? arg->value : arg->word; *at; at++) {
        if (is_inert(arg, at)) continue;
        error_format(error, "%s holds '%c', which nvcc would hand to a shell",
                     nvcc_arg_text(arena, arg), iscntrl((unsigned char)*at) ? '?' : *at);
        return error_hint(error, "if you mean it, put the flag on nvcc's command line");
    }
    const char *word = from_file ? refused_word(arena, arg) : NULL;
    if (!word) return true;
    error_format(error,
                 "a file may not set %s: it is not known to change only how code is compiled",
                 shell_quote(arena, word));
    return error_hint(error, "if you mean it, put it on the command line or in NVCC_TUNED_FLAGS");
}
