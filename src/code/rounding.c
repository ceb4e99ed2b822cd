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

enum arithmetic { FUSED = 1 << 0, SUM = 1 << 1, PRODUCT_IN_A_SUM = 1 << 2 };

// The sets of arithmetic at one place in the source.
struct place {
    unsigned general, specialised;
};

struct places {
    struct arena *arena;
    struct map by_key;
    VEC(struct place *) list;
};

static unsigned arithmetic_of(const struct map *addends, const struct ptx_statement *statement) {
    if (ptx_opcode_is(statement->opcode, "fma")) return FUSED;
    if (adds(statement->opcode)) return doubles(statement) ? 0 : SUM;
    return may_fuse(statement->opcode) && !rounding_needs_pin(addends, statement) ? PRODUCT_IN_A_SUM
                                                                                  : 0;
}

// Lines and columns, of the code and of where it was inlined; files are numbered anew in each
// module. 0 for code that belongs to no line.
static uint64_t key_of(struct span rest) {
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

static struct place *place_for(struct places *places, uint64_t key) {
    struct place *place = map_get(&places->by_key, &key, sizeof key);
    if (place) return place;
    place = ARENA_NEW(places->arena, struct place, 1);
    map_put(places->arena, &places->by_key, arena_copy(places->arena, &key, sizeof key), sizeof key,
            place);
    VEC_PUSH(places->arena, &places->list, place);
    return place;
}

static void add_arithmetic(struct places *places, const struct ptx_module *module, const char *name,
                           bool general) {
    const struct ptx_item *kernel = ptx_find(module, span_of(name));
    struct ptx_items closure =
        kernel ? ptx_closure(places->arena, module, kernel) : (struct ptx_items){0};
    VEC_EACH (item, &closure) {
        struct span rest = (*item)->body;
        struct map addends = rounding_addends(places->arena, rest);
        uint64_t key = 0;
        for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);) {
            if (statement.kind == PTX_LOCATION) key = key_of(statement.operands);
            unsigned arithmetic = key ? arithmetic_of(&addends, &statement) : 0;
            if (!arithmetic) continue;
            struct place *place = place_for(places, key);
            *(general ? &place->general : &place->specialised) |= arithmetic;
        }
    }
}

bool rounding_differs(const struct ptx_module *general, const struct ptx_module *specialised,
                      const char *kernel) {
    struct arena scratch = {0};
    struct places places = {.arena = &scratch};
    bool differs = false;
    add_arithmetic(&places, general, kernel, true);
    add_arithmetic(&places, specialised, kernel, false);
    VEC_EACH (each, &places.list) {
        const struct place *place = *each;
        bool sums_were_fused =
            place->general & SUM && (place->specialised & (SUM | FUSED)) == FUSED;
        differs |= sums_were_fused || place->specialised & ~place->general;
    }
    arena_release(&scratch);
    return differs;
}
