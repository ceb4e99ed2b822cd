#include "code/ptx_lex.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           character == '%' || character == '.';
}

static const char *find_or_end(const char *at, const char *end, const char *part) {
    const char *found = memmem(at, (size_t)(end - at), part, strlen(part));
    return found ? found + strlen(part) : end;
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end) {
        bool slash = *at == '/' && at + 1 < end;
        if (isspace((unsigned char)*at))
            at++;
        else if (slash && at[1] == '/')
            at = find_or_end(at, end, "\n");
        else if (slash && at[1] == '*')
            at = find_or_end(at + 2, end, "*/");
        else
            break;
    }
    return at;
}

static const char *skip_token(const char *at, const char *end) {
    if (*at == '"') {
        for (at++; at < end && *at != '"'; at++) at += *at == '\\' && at + 1 < end;
        return at < end ? at + 1 : end;
    }
    if (!is_word_character(*at)) return at + 1;
    while (at < end) {
        if (is_word_character(*at))
            at++;
        else if (*at == ':' && at + 1 < end && at[1] == ':')
            at += 2;
        else
            break;
    }
    return at;
}

bool ptx_next_token(struct span *rest, struct span *token) {
    if (!rest->length) return false;
    const char *end = span_end(*rest);
    const char *start = skip_blanks(rest->text, end);
    const char *after = start < end ? skip_token(start, end) : end;
    *token = span_between(start, after);
    *rest = span_between(after, end);
    return token->length > 0;
}

bool ptx_is_name(struct span token) {
    return token.length &&
           (isalpha((unsigned char)*token.text) || *token.text == '_' || *token.text == '$');
}

bool ptx_number(struct span token, uint64_t *value) {
    char digits[24] = {0};
    if (!token.length || token.length >= sizeof digits || !isdigit((unsigned char)*token.text))
        return false;
    memcpy(digits, token.text, token.length);
    char *end = NULL;
    *value = strtoull(digits, &end, 0);
    return !*end;
}

static bool take(struct span *rest, const char *text) {
    struct span after = *rest;
    struct span token;
    if (!ptx_next_token(&after, &token) || !span_is(token, text)) return false;
    *rest = after;
    return true;
}

static void read_to_semicolon(struct span *rest, struct ptx_statement *statement) {
    const char *start = rest->text;
    struct span token;
    bool closed = false;
    while (!closed && ptx_next_token(rest, &token)) closed = span_is(token, ";");
    statement->operands = span_between(start, rest->text - closed);
}

bool ptx_next_statement(struct span *rest, struct ptx_statement *statement) {
    struct span first;
    if (!ptx_next_token(rest, &first)) return false;
    *statement = (struct ptx_statement){
        .opcode = first, .predicate = {first.text, 0}, .operands = {rest->text, 0}};
    if (span_is(first, "{") || span_is(first, "}")) {
        statement->kind = *first.text == '{' ? PTX_OPEN : PTX_CLOSE;
    } else if (span_is(first, ".loc")) {
        statement->kind = PTX_LOCATION;
        statement->operands =
            span_between(rest->text, find_or_end(rest->text, span_end(*rest), "\n"));
        *rest = span_between(span_end(statement->operands), span_end(*rest));
    } else if (take(rest, ":")) {
        statement->kind = PTX_LABEL;
    } else {
        statement->kind = *first.text == '.' ? PTX_DIRECTIVE : PTX_INSTRUCTION;
        if (span_is(first, "@")) {
            take(rest, "!");
            ptx_next_token(rest, &statement->opcode);
            ptx_next_token(rest, &statement->opcode);
            statement->predicate = span_between(first.text, statement->opcode.text);
        }
        if (!span_is(first, ";")) read_to_semicolon(rest, statement);
    }
    statement->text = span_between(first.text, rest->text);
    return true;
}

bool ptx_next_operand(struct span *rest, struct span *operand) {
    *operand = (struct span){0};
    int depth = 0;
    for (struct span token; ptx_next_token(rest, &token) && (depth > 0 || !span_is(token, ","));) {
        char first = *token.text;
        depth += (first == '(' || first == '[' || first == '{') -
                 (first == ')' || first == ']' || first == '}');
        *operand = span_between(operand->text ? operand->text : token.text, span_end(token));
    }
    return operand->length > 0;
}

static struct span next_part(struct span *rest) {
    const char *dot = memchr(rest->text, '.', rest->length);
    struct span part = span_between(rest->text, dot ? dot : span_end(*rest));
    *rest = span_between(dot ? dot + 1 : span_end(*rest), span_end(*rest));
    return part;
}

bool ptx_opcode_has(struct span opcode, const char *part) {
    while (opcode.length) {
        if (span_is(next_part(&opcode), part)) return true;
    }
    return false;
}

bool ptx_opcode_is(struct span opcode, const char *name) {
    return opcode.length && span_is(next_part(&opcode), name);
}

struct span ptx_opcode_type(struct span opcode) {
    struct span part = opcode;
    while (opcode.length) part = next_part(&opcode);
    return part;
}

unsigned ptx_type_size(struct span type) {
    static const struct {
        const char *names;
        unsigned size;
    } sizes[] = {
        {"b8.u8.s8", 1},
        {"b16.u16.s16.f16.bf16", 2},
        {"b32.u32.s32.f32.f16x2.bf16x2", 4},
        {"b64.u64.s64.f64", 8},
        {"b128", 16},
    };
    type = ptx_opcode_type(type);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (struct span names = span_of(sizes[i].names); names.length;) {
            if (span_equal(next_part(&names), type)) return sizes[i].size;
        }
    }
    return 0;
}
