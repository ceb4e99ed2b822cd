#include "code/arguments.h"

enum { LARGEST_BLOCK = 32768 };

// Reads ".param .align 8 .b8 name[48]". After ".ptr", an alignment is that of the data pointed at.
static bool read_argument(struct span rest, unsigned *end, struct argument *argument) {
    uint64_t alignment = 0;
    uint64_t size = 0;
    uint64_t number = 0;
    bool pointer = false;
    for (struct span token; ptx_next_token(&rest, &token);) {
        if (ptx_is_name(token))
            argument->name = token;
        else if (span_starts_with(token, ".ptr"))
            pointer = true;
        else if (!ptx_number(token, &number))
            size = size ? size : ptx_type_size(token);
        else if (number > LARGEST_BLOCK)
            return false;
        else if (argument->name.text)
            size *= number;
        else if (!pointer)
            alignment = number;
        if (size > LARGEST_BLOCK) return false;
        if (!alignment) alignment = size;
    }
    if (!size || !alignment || !argument->name.text) return false;
    argument->offset = (unsigned)((*end + alignment - 1) / alignment * alignment);
    argument->size = (unsigned)size;
    *end = argument->offset + argument->size;
    return *end <= LARGEST_BLOCK;
}

bool arguments_read(struct arena *arena, const struct ptx_item *kernel, struct arguments *arguments,
                    struct error *error) {
    *arguments = (struct arguments){0};
    struct span rest = kernel->parameters;
    for (struct span declaration; ptx_next_operand(&rest, &declaration);) {
        struct argument argument = {0};
        if (!read_argument(declaration, &arguments->size, &argument))
            return error_set(error, "cannot read the parameter \"%.*s\"", SPAN_ARGS(declaration));
        VEC_PUSH(arena, &arguments->list, argument);
    }
    return true;
}

// Reads "[name]" or "[name+8]".
static bool read_address(const struct arguments *arguments, struct span rest, struct field *field) {
    struct span tokens[6];
    size_t count = 0;
    while (count < COUNT_OF(tokens) && ptx_next_token(&rest, &tokens[count])) count++;
    uint64_t offset = 0;
    if (count != 3 && !(count == 5 && span_is(tokens[2], "+") && ptx_number(tokens[3], &offset)))
        return false;
    VEC_EACH (argument, &arguments->list) {
        if (!span_equal(argument->name, tokens[1]) || offset >= argument->size) continue;
        field->argument = (unsigned)(argument - arguments->list.items);
        field->offset = (unsigned)offset;
        return true;
    }
    return false;
}

size_t arguments_loaded_by(const struct arguments *arguments, const struct ptx_statement *statement,
                           struct field fields[MOST_FIELDS_IN_A_LOAD]) {
    if (!span_starts_with(statement->opcode, "ld.param") || statement->predicate.length) return 0;
    struct span type = ptx_opcode_type(statement->opcode);
    struct field field = {.size = ptx_type_size(type)};
    struct span rest = statement->operands;
    struct span destinations;
    struct span address;
    if (!field.size || field.size > 8 || !ptx_next_operand(&rest, &destinations) ||
        !ptx_next_operand(&rest, &address) || !read_address(arguments, address, &field))
        return 0;
    field.type = *type.text;
    size_t count = 0;
    while (ptx_next_token(&destinations, &field.destination)) {
        if (*field.destination.text != '%' && !ptx_is_name(field.destination)) continue;
        if (count == MOST_FIELDS_IN_A_LOAD ||
            field.offset + field.size > arguments->list.items[field.argument].size)
            return 0;
        fields[count++] = field;
        field.offset += field.size;
    }
    return count;
}
