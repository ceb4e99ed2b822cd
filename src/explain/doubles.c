#include "explain/doubles.h"

#include <ctype.h>

static bool moves_data(const struct instruction *instruction) {
    switch (instruction->operation.class) {
    case OP_GLOBAL_LOAD:
    case OP_GLOBAL_STORE:
    case OP_SHARED:
    case OP_CONSTANT_LOAD:
    case OP_ATOMIC:
        return true;
    default:
        // An argument of its own, and not one that it passes on.
        return ptx_opcode_is(instruction->statement.opcode, "ld") &&
               span_contains(instruction->statement.operands, "_param_");
    }
}

// The registers of FP64 arithmetic, each with an instruction that names it.
static struct map double_registers(struct arena *arena, const struct listing *listing) {
    struct map registers = {0};
    VEC_EACH (instruction, &listing->list) {
        enum operation_class class = instruction->operation.class;
        if (class != OP_FP64 && class != OP_FP64_DIVIDE) continue;
        struct span rest = instruction->statement.operands;
        if (ptx_opcode_is(instruction->statement.opcode, "setp")) continue;
        for (struct span token; ptx_next_token(&rest, &token);) {
            if (*token.text == '%')
                map_put(arena, &registers, token.text, token.length, instruction);
        }
    }
    return registers;
}

bool doubles_in_code(const struct listing *listing) {
    struct arena arena = {0};
    struct map registers = double_registers(&arena, listing);
    struct map writers = {0};
    bool found = false;
    VEC_EACH (instruction, &listing->list) {
        // Newer compilers move all data as untyped bits.
        bool is_double = ptx_opcode_has(instruction->statement.opcode, "f64");
        if (moves_data(instruction))
            found |= is_double || operands_mention(instruction->statement.operands, &registers);
        struct span name = instruction_operand(instruction, 0);
        if (!map_get(&registers, name.text, name.length)) continue;
        const struct instruction *earlier = map_get(&writers, name.text, name.length);
        found |= earlier && earlier->depth != instruction->depth;
        if (instruction->operation.runs > 0)
            map_put(&arena, &writers, name.text, name.length, instruction);
    }
    arena_release(&arena);
    return found;
}

static struct span next_line(struct span *rest) {
    const char *end = memchr(rest->text, '\n', rest->length);
    struct span line = span_between(rest->text, end ? end : span_end(*rest));
    *rest = span_between(end ? end + 1 : span_end(*rest), span_end(*rest));
    return line;
}

// PTX's tokens serve for C's here: both skip the same comments and keep strings whole.
static bool says_double(struct span text) {
    for (struct span token; ptx_next_token(&text, &token);) {
        if (span_starts_with(token, "double") &&
            (span_is(token, "double") || isdigit((unsigned char)token.text[strlen("double")])))
            return true;
    }
    return false;
}

bool doubles_in_source(struct span source, unsigned line) {
    const char *start = source.text;
    struct span rest = source;
    struct span text = {source.text, 0};
    for (unsigned number = 1; number <= line && rest.length; number++) {
        text = next_line(&rest);
        if (span_starts_with(text, "}") || span_contains(text, "__global__") ||
            span_contains(text, "__device__"))
            start = text.text;
    }
    while (rest.length && !span_contains(text, ";")) text = next_line(&rest);
    return says_double(span_between(start, span_end(text)));
}
