#include "code/ptx.h"

#include "base/file.h"

#include <sys/param.h>

// Skips to the bracket that closes one just read, and gives what lies between.
static bool read_enclosed(struct span *rest, char open, char close, struct span *inside) {
    const char *start = rest->text;
    size_t depth = 1;
    for (struct span token; ptx_next_token(rest, &token);) {
        depth += *token.text == open;
        if (*token.text == close && --depth == 0) {
            *inside = span_between(start, token.text);
            return true;
        }
    }
    return false;
}

static bool ends_with_its_line(struct span directive) {
    return span_is(directive, ".version") || span_is(directive, ".target") ||
           span_is(directive, ".address_size") || span_is(directive, ".file");
}

static enum ptx_item_kind kind_named_by(struct span token, enum ptx_item_kind so_far) {
    if (so_far != PTX_VARIABLE) return so_far;
    if (span_is(token, ".entry")) return PTX_KERNEL;
    if (span_is(token, ".func")) return PTX_FUNCTION;
    bool other =
        span_is(token, ".section") || span_is(token, ".pragma") || span_is(token, ".alias");
    return other ? PTX_OTHER : PTX_VARIABLE;
}

// Reads up to the item's semicolon or the end of its body.
static bool read_declaration(struct arena *arena, struct span *rest, struct ptx_item *item) {
    item->kind = PTX_VARIABLE;
    bool in_pragma = false;
    struct span inside;
    for (struct span token; ptx_next_token(rest, &token);) {
        bool callable = item->kind == PTX_KERNEL || item->kind == PTX_FUNCTION;
        item->kind = kind_named_by(token, item->kind);
        if (span_is(token, ";")) {
            if (!in_pragma) return true;
            in_pragma = false;
        } else if (span_is(token, ".pragma")) {
            in_pragma = callable;
        } else if (span_is(token, "(")) {
            if (!read_enclosed(rest, '(', ')', &inside)) return false;
            if (callable && item->name && !item->parameters.text) item->parameters = inside;
        } else if (span_is(token, "{")) {
            if (!read_enclosed(rest, '{', '}', &inside)) return false;
            if (callable) item->body = inside;
            if (item->kind != PTX_VARIABLE) return true;
        } else if (!item->name && item->kind != PTX_OTHER && ptx_is_name(token)) {
            item->name = span_copy(arena, token);
        }
    }
    return false;
}

static bool read_item(struct arena *arena, struct span first, struct span *rest,
                      struct ptx_item *item) {
    const char *end = span_end(*rest);
    if (ends_with_its_line(first)) {
        const char *line_end = memchr(rest->text, '\n', rest->length);
        *rest = span_between(line_end ? line_end : end, end);
        item->kind = span_is(first, ".file") ? PTX_OTHER : PTX_HEADER;
    } else {
        *rest = span_between(first.text, end);
        if (*first.text != '.' || !read_declaration(arena, rest, item)) return false;
        if (item->kind != PTX_OTHER && !item->name) return false;
    }
    item->text = span_between(first.text, rest->text);
    item->head = item->body.text ? span_between(first.text, item->body.text - 1) : item->text;
    return true;
}

bool ptx_parse(struct arena *arena, struct span text, struct ptx_module *module,
               struct error *error) {
    *module = (struct ptx_module){0};
    // cicc ends its output with a zero byte.
    struct span rest = {text.text, strnlen(text.text, text.length)};
    for (struct span first; ptx_next_token(&rest, &first);) {
        struct ptx_item item = {0};
        if (!read_item(arena, first, &rest, &item))
            return error_set(error, "cannot read the PTX at byte %td, from \"%.*s\"",
                             first.text - text.text, SPAN_ARGS(first));
        VEC_PUSH(arena, &module->items, item);
    }
    VEC_EACH (item, &module->items) {
        const struct ptx_item *known = item->name ? map_get_text(&module->names, item->name) : NULL;
        if (item->name && !(known && known->body.text))
            map_put_text(arena, &module->names, item->name, item);
    }
    return true;
}

bool ptx_read(struct arena *arena, const char *path, struct ptx_module *module,
              struct error *error) {
    struct strbuf content;
    return file_read(arena, path, FILE_LIMIT_GENERATED, &content, error) &&
           ptx_parse(arena, (struct span){content.text, content.length}, module, error);
}

const struct ptx_item *ptx_find(const struct ptx_module *module, struct span name) {
    return ptx_is_name(name) ? map_get(&module->names, name.text, name.length) : NULL;
}

struct ptx_items ptx_kernels(struct arena *arena, const struct ptx_module *module) {
    struct ptx_items kernels = {0};
    VEC_EACH (item, &module->items) {
        if (item->kind == PTX_KERNEL && item->body.text) VEC_PUSH(arena, &kernels, item);
    }
    return kernels;
}

struct ptx_items ptx_closure(struct arena *arena, const struct ptx_module *module,
                             const struct ptx_item *item) {
    struct ptx_items closure = {0};
    struct map seen = {0};
    VEC_PUSH(arena, &closure, item);
    map_put_text(arena, &seen, item->name, &seen);
    for (size_t i = 0; i < closure.count; i++) {
        struct span rest = closure.items[i]->text;
        for (struct span token; ptx_next_token(&rest, &token);) {
            const struct ptx_item *used = ptx_find(module, token);
            if (!used || map_get_text(&seen, used->name)) continue;
            map_put_text(arena, &seen, used->name, &seen);
            VEC_PUSH(arena, &closure, used);
        }
    }
    return closure;
}

bool ptx_uses(const struct ptx_items *items, const char *opcode) {
    VEC_EACH (item, items) {
        struct span rest = (*item)->body;
        if (!span_contains(rest, opcode)) continue;
        for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);) {
            if (ptx_opcode_is(statement.opcode, opcode) || span_is(statement.opcode, opcode))
                return true;
        }
    }
    return false;
}

bool ptx_head_has(const struct ptx_item *item, const char *word) {
    struct span rest = item->head;
    for (struct span token; ptx_next_token(&rest, &token);) {
        if (span_is(token, word)) return true;
        if (span_is(token, "=")) break;
    }
    return false;
}

long ptx_block_bound(const struct ptx_item *kernel) {
    struct span rest = kernel->head;
    struct span token = {0};
    while (ptx_next_token(&rest, &token) && !span_is(token, ".maxntid") &&
           !span_is(token, ".reqntid")) {
    }
    long threads = 0;
    for (uint64_t extent = 0;
         ptx_next_token(&rest, &token) && (span_is(token, ",") || ptx_number(token, &extent));) {
        if (!span_is(token, ",")) threads = MAX(threads, 1) * (long)extent;
    }
    return threads;
}

bool ptx_is_private_constant(const struct ptx_item *item) {
    static const char *const prefixes[] = {"$str",      "__unnamed_",          "__cudart_",
                                           "__const_$", "__PRETTY_FUNCTION__", "__func__"};
    for (size_t i = 0; item->kind == PTX_VARIABLE && i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(item->name, prefixes[i])) return true;
    }
    return false;
}
