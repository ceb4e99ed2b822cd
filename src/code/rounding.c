#include "code/rounding.h"

static bool is_floating(struct span opcode) {
    return span_starts_with(ptx_opcode_type(opcode), "f");
}

static bool adds(struct span opcode) {
    return is_floating(opcode) && (ptx_opcode_is(opcode, "add") || ptx_opcode_is(opcode, "sub"));
}

struct map rounding_addends(struct arena *arena, struct span body) {
    struct map addends = {0};
    for (struct ptx_statement statement; ptx_next_statement(&body, &statement);) {
        struct span operand;
        // ptxas fuses through a negation.
        if (!(adds(statement.opcode) || ptx_opcode_is(statement.opcode, "neg")) ||
            !ptx_next_operand(&statement.operands, &operand))
            continue;
        while (ptx_next_operand(&statement.operands, &operand))
            map_put(arena, &addends, operand.text, operand.length, arena);
    }
    return addends;
}

static bool may_fuse(struct span opcode) {
    return span_is(opcode, "mul.f32") || span_is(opcode, "mul.ftz.f32") ||
           span_is(opcode, "mul.f64");
}

bool rounding_needs_pin(const struct map *addends, const struct ptx_statement *statement) {
    struct span rest = statement->operands;
    struct span destination;
    return may_fuse(statement->opcode) && ptx_next_operand(&rest, &destination) &&
           !map_get(addends, destination.text, destination.length);
}

// cicc writes 2 * x as x + x, which is exact either way.
static bool doubles(const struct ptx_statement *statement) {
    struct span rest = statement->operands;
    struct span operands[3];
    return ptx_next_operand(&rest, &operands[0]) && ptx_next_operand(&rest, &operands[1]) &&
           ptx_next_operand(&rest, &operands[2]) && span_equal(operands[1], operands[2]);
}

// NULL where there is nothing to fuse.
static const char *kind_of(const struct map *addends, const struct ptx_statement *statement) {
    if (ptx_opcode_is(statement->opcode, "fma")) return "fused";
    if (adds(statement->opcode)) return doubles(statement) ? NULL : "sum";
    return may_fuse(statement->opcode) && !rounding_needs_pin(addends, statement)
               ? "product in a sum"
               : NULL;
}

// Lines and columns, of the code and of where it was inlined; files are numbered anew in each
// module. 0 for code that belongs to no line.
static uint64_t place_of(struct span rest) {
    uint64_t place = 0;
    size_t count = 0;
    for (struct span token; ptx_next_token(&rest, &token);) {
        uint64_t number = 0;
        if (!ptx_number(token, &number) || count++ % 3 == 0) continue;
        if (count == 2 && number == 0) return 0;
        place = hash_bytes(place, &number, sizeof number);
    }
    return place;
}

// Adds each kind of arithmetic at each place. Returns whether any was new.
static bool add_arithmetic(struct arena *arena, const struct ptx_module *module, const char *name,
                           struct map *seen) {
    const struct ptx_item *kernel = ptx_find(module, span_of(name));
    struct ptx_items closure = kernel ? ptx_closure(arena, module, kernel) : (struct ptx_items){0};
    size_t before = seen->count;
    VEC_EACH (item, &closure) {
        struct span rest = (*item)->body;
        struct map addends = rounding_addends(arena, rest);
        uint64_t place = 0;
        for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);) {
            if (statement.kind == PTX_LOCATION) place = place_of(statement.operands);
            const char *kind = place ? kind_of(&addends, &statement) : NULL;
            if (kind) map_put_text(arena, seen, hash_format(arena, hash_text(place, kind)), arena);
        }
    }
    return seen->count > before;
}

bool rounding_differs(const struct ptx_module *general, const struct ptx_module *specialised,
                      const char *kernel) {
    struct arena scratch = {0};
    struct map seen = {0};
    add_arithmetic(&scratch, general, kernel, &seen);
    bool differs = add_arithmetic(&scratch, specialised, kernel, &seen);
    arena_release(&scratch);
    return differs;
}
