#include "explain/listing.h"

#include "explain/flow.h"

struct span instruction_operand(const struct instruction *instruction, size_t index) {
    struct span rest = instruction->statement.operands;
    struct span operand = {0};
    for (size_t i = 0; i <= index; i++) ptx_next_operand(&rest, &operand);
    return operand.length ? operand : span_of("");
}

bool operands_mention(struct span operands, const struct map *names) {
    for (struct span token; names->count && ptx_next_token(&operands, &token);) {
        if (map_get(names, token.text, token.length)) return true;
    }
    return false;
}

static struct operation classify(struct listing_reader *reader, struct span opcode) {
    struct operation *known = map_get(&reader->opcodes, opcode.text, opcode.length);
    if (!known) {
        known = ARENA_NEW(reader->arena, struct operation, 1);
        *known = operation_classify(reader->arena, opcode);
        map_put(reader->arena, &reader->opcodes, opcode.text, opcode.length, known);
    }
    return *known;
}

// Some classes depend on the operands. `tables` collects the registers that point into one.
static void refine(struct arena *arena, struct instruction *instruction, struct map *tables) {
    enum operation_class *class = &instruction->operation.class;
    struct span operands = instruction->statement.operands;
    if (*class == OP_INTEGER_DIVIDE && *instruction_operand(instruction, 2).text != '%')
        *class = OP_INTEGER;
    if (!span_contains(operands, "__cudart_") && !operands_mention(operands, tables)) return;
    struct span destination = instruction_operand(instruction, 0);
    if (*class == OP_GLOBAL_LOAD || *class == OP_CONSTANT_LOAD)
        *class = OP_TABLE_LOAD;
    else if (*class == OP_FREE || *class == OP_INTEGER)
        map_put(arena, tables, destination.text, destination.length, tables);
}

struct listing listing_read(struct listing_reader *reader, const struct ptx_item *function) {
    struct arena *arena = reader->arena;
    struct listing listing = {0};
    struct map tables = {0};
    struct site site = {0};
    struct instruction next = {0};
    for (struct span rest = function->body; ptx_next_statement(&rest, &next.statement);) {
        struct span opcode = next.statement.opcode;
        if (next.statement.kind == PTX_LOCATION) {
            site = sites_advance(&reader->sites, next.statement.operands, site);
            if (!listing.list.count && !listing.start.file) listing.start = site;
        } else if (next.statement.kind == PTX_LABEL) {
            map_put(arena, &listing.labels, opcode.text, opcode.length,
                    arena_copy(arena, &listing.list.count, sizeof listing.list.count));
        } else if (next.statement.kind == PTX_DIRECTIVE) {
            next.keeps_rolled |= span_contains(next.statement.operands, "\"nounroll\"");
        } else if (next.statement.kind == PTX_INSTRUCTION) {
            next.operation = classify(reader, opcode);
            next.operation.site = site;
            refine(arena, &next, &tables);
            VEC_PUSH(arena, &listing.list, next);
            next.keeps_rolled = false;
        }
    }
    flow_estimate(&listing);
    return listing;
}
