#include "code/symbol.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Reads a mangled "<length><characters>", and returns where it ends; NULL if there is none.
static const char *read_counted(const char *at, const char **characters) {
    if (!isdigit((unsigned char)*at)) return NULL;
    char *after = NULL;
    size_t length = strtoul(at, &after, 10);
    *characters = after;
    return strnlen(after, length) == length ? after + length : NULL;
}

// With -rdc, a static symbol is "__nv_static_<length>_<module>_<name>".
static const char *without_static_prefix(const char *name) {
    const char *counted = text_after(name, "__nv_static_");
    const char *module = NULL;
    const char *end = counted ? read_counted(counted, &module) : NULL;
    return end && end[0] && end[1] == '_' ? end + 2 : name;
}

// What stands in place of the scope that starts here, and where that scope ends.
static const char *stable_scope(const char *at, const char **end) {
    const char *scope = NULL;
    *end = read_counted(at, &scope);
    if (!*end) return NULL;
    if (text_starts_with(scope, "_GLOBAL__N_")) return "12_GLOBAL__N_1";
    return text_starts_with(scope, "_INTERNAL_") ? "9_INTERNAL" : NULL;
}

const char *symbol_stable(struct arena *arena, const char *name) {
    struct strbuf stable = strbuf_new(arena);
    for (const char *at = without_static_prefix(name); *at;) {
        const char *end = NULL;
        const char *scope = stable_scope(at, &end);
        if (scope)
            strbuf_add(&stable, scope);
        else
            strbuf_add_char(&stable, *at);
        at = scope ? end : at + 1;
    }
    return stable.text;
}

const char *symbol_identifier(struct arena *arena, const char *name) {
    name = without_static_prefix(name);
    const char *at = text_after(name, "_Z");
    if (!at) return name;
    bool nested = *at == 'N';
    const char *identifier = NULL;
    at += nested;
    do {
        const char *start = NULL;
        const char *end = read_counted(at + (*at == 'L'), &start);
        if (!end) break;
        identifier = arena_copy(arena, start, (size_t)(end - start));
        at = end;
    } while (nested);
    return !nested || *at == 'I' || *at == 'E' ? identifier : NULL;
}
