#include "explain/sites.h"

#include "base/path.h"

#include <ctype.h>

struct position {
    uint64_t file, line, column;
};

// PTX writes a string as C does, with octal for bytes outside ASCII.
static const char *unquote(struct arena *arena, struct span string) {
    struct strbuf text = strbuf_new(arena);
    const char *end = span_end(string) - 1;
    for (const char *at = string.text + 1; at < end;) {
        bool escaped = *at == '\\';
        at += escaped;
        int byte = 0;
        const char *first = at;
        while (escaped && at < end && at < first + 3 && isdigit((unsigned char)*at))
            byte = byte * 8 + *at++ - '0';
        strbuf_add_char(&text, (char)(at > first ? byte : *at++));
    }
    return text.text;
}

static bool is_library(struct arena *arena, const char *path, const char *toolkit) {
    const char *inside = text_after(path, arena_printf(arena, "%s/", toolkit));
    return text_starts_with(path, "/usr/include/") || text_starts_with(path, "/usr/lib/") ||
           (inside && strstr(inside, "include/"));
}

struct sites sites_open(struct arena *arena, const struct ptx_module *module, const char *toolkit) {
    struct sites sites = {.arena = arena};
    toolkit = path_resolve(arena, toolkit);
    VEC_EACH (item, &module->items) {
        struct span rest = item->text;
        struct span token;
        uint64_t *number = ARENA_NEW(arena, uint64_t, 1);
        if (!ptx_next_token(&rest, &token) || !span_is(token, ".file") ||
            !ptx_next_token(&rest, &token) || !ptx_number(token, number) ||
            !ptx_next_token(&rest, &token))
            continue;
        char *path = path_resolve(arena, unquote(arena, token));
        if (!is_library(arena, path, toolkit))
            map_put(arena, &sites.files, number, sizeof *number, path);
    }
    return sites;
}

static struct position read_position(struct span *rest) {
    uint64_t numbers[3] = {0};
    struct span token;
    for (size_t i = 0; i < COUNT_OF(numbers) && ptx_next_token(rest, &token); i++)
        ptx_number(token, &numbers[i]);
    return (struct position){numbers[0], numbers[1], numbers[2]};
}

static struct site site_at(const struct sites *sites, struct position position) {
    const char *file = map_get(&sites->files, &position.file, sizeof position.file);
    if (file) return (struct site){file, (unsigned)position.line};
    const struct site *caller = map_get(&sites->inlined, &position, sizeof position);
    return caller ? *caller : (struct site){0};
}

// A chain of calls is spelt out from the outermost, each .loc naming the one before.
static void remember(struct sites *sites, struct position position, struct site site) {
    struct site *known = map_get(&sites->inlined, &position, sizeof position);
    if (!known) {
        known = ARENA_NEW(sites->arena, struct site, 1);
        map_put(sites->arena, &sites->inlined, arena_copy(sites->arena, &position, sizeof position),
                sizeof position, known);
    }
    *known = site;
}

struct site sites_advance(struct sites *sites, struct span operands, struct site current) {
    struct position position = read_position(&operands);
    if (!position.line) return current;
    struct span token = {0};
    while (ptx_next_token(&operands, &token) && !span_is(token, "inlined_at")) continue;
    if (span_is(token, "inlined_at"))
        remember(sites, position, site_at(sites, read_position(&operands)));
    return site_at(sites, position);
}
