#include "code/demangle.h"

#include "base/text.h"
#include "code/symbol.h"

#include <stdlib.h>
#include <string.h>

// From the Itanium C++ ABI; <cxxabi.h> is not a C header.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *demangle(struct arena *arena, const char *name) {
    name = symbol_stable(arena, name);
    int status = 0;
    char *plain = text_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &status) : NULL;
    if (plain) name = text_replace(arena, plain, "_INTERNAL::", "");
    free(plain);
    return name;
}

// The bracket that opens the parameter list, or NULL.
static const char *parameter_list(const char *plain) {
    if (!text_ends_with(plain, ")")) return NULL;
    int depth = 0;
    for (size_t i = strlen(plain); i-- > 0;) {
        depth += (plain[i] == ')') - (plain[i] == '(');
        if (depth == 0) return plain + i;
    }
    return NULL;
}

const char *demangle_brief(struct arena *arena, const char *name) {
    const char *plain = demangle(arena, name);
    if (text_starts_with(plain, "void ")) plain += strlen("void ");
    const char *list = parameter_list(plain);
    if (list) plain = arena_copy(arena, plain, (size_t)(list - plain));
    return text_replace(arena, plain, "(anonymous namespace)::", "");
}

struct strvec demangle_parameters(struct arena *arena, const char *name) {
    struct strvec types = {0};
    const char *start = parameter_list(demangle(arena, name));
    int depth = 0;
    for (const char *at = start; at && *at; at++) {
        depth += (strchr("(<[{", *at) != NULL) - (strchr(")>]}", *at) != NULL);
        if (depth > 1 || (depth == 1 && *at != ',')) continue;
        if (at > start + 1)
            strvec_push(arena, &types,
                        text_trim(arena, arena_copy(arena, start + 1, (size_t)(at - start - 1))));
        start = at;
    }
    return types;
}
