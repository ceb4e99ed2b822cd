#include "code/fingerprint.h"

#include "code/symbol.h"

// The compiler numbers labels and helpers by their place in the file, so a name is hashed as the
// order of its first mention.
struct hasher {
    struct arena *scratch;
    struct map names;
    uint64_t hash;
};

static void add_span(struct hasher *hasher, struct span span) {
    hasher->hash = hash_bytes(hasher->hash, span.text, span.length);
}

static void add_name(struct hasher *hasher, struct span name) {
    uint32_t *order = map_get(&hasher->names, name.text, name.length);
    if (!order) {
        order = ARENA_NEW(hasher->scratch, uint32_t, 1);
        *order = (uint32_t)hasher->names.count;
        map_put(hasher->scratch, &hasher->names, name.text, name.length, order);
    }
    hasher->hash = hash_bytes(hasher->hash, order, sizeof *order);
}

static void add_tokens(struct hasher *hasher, struct span rest) {
    for (struct span token; ptx_next_token(&rest, &token);) {
        if (ptx_is_name(token))
            add_name(hasher, token);
        else
            add_span(hasher, token);
    }
}

// assert() passes its line number as the call's third argument.
static bool passes_line_number(const struct ptx_statement *statement) {
    return span_is(statement->opcode, "st.param.b32") &&
           span_contains(statement->operands, "[param2") &&
           !span_contains(statement->operands, "%");
}

static void add_body(struct hasher *hasher, struct span rest) {
    bool asserts = span_contains(rest, "__assertfail");
    for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);) {
        if (statement.kind == PTX_LOCATION || (asserts && passes_line_number(&statement))) continue;
        add_tokens(hasher, statement.predicate);
        if (statement.kind == PTX_LABEL)
            add_name(hasher, statement.opcode);
        else
            add_span(hasher, statement.opcode);
        add_tokens(hasher, statement.operands);
    }
}

static void add_item(struct hasher *hasher, const struct ptx_item *item) {
    bool private = ptx_is_private_constant(item);
    // Strings hold file names.
    if (private &&
        (text_starts_with(item->name, "$str") || text_starts_with(item->name, "__unnamed_")))
        return;
    if (!private && !item->body.text)
        add_span(hasher, span_of(symbol_stable(hasher->scratch, item->name)));
    add_tokens(hasher, item->head);
    add_body(hasher, item->body);
}

static uint64_t hash_kernel(const struct ptx_module *module, const struct ptx_item *kernel) {
    struct arena scratch = {0};
    struct hasher hasher = {.scratch = &scratch};
    struct ptx_items closure = ptx_closure(&scratch, module, kernel);
    VEC_EACH (item, &closure) add_item(&hasher, *item);
    arena_release(&scratch);
    return hasher.hash;
}

const char *fingerprint_kernel(struct arena *arena, const struct ptx_module *module,
                               const struct ptx_item *kernel) {
    return hash_format(arena, hash_kernel(module, kernel));
}

const char *fingerprint_module(struct arena *arena, const struct ptx_module *module) {
    uint64_t sum = 0;
    struct ptx_items kernels = ptx_kernels(arena, module);
    VEC_EACH (kernel, &kernels) sum += hash_kernel(module, *kernel);
    return hash_format(arena, sum);
}
