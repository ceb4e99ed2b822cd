#include "code/source.h"

#include "base/hash.h"
#include "nvcc/depfile.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// Reads tokens, and copies the source to `out` with insertions.
struct editor {
    const char *at, *end;
    struct span token;
    struct span file; // from the last line marker
    struct map system_files;
    const char *copied;
    struct strbuf out;
    size_t changes;
};

static bool is_identifier_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (character & 0x80);
}

static void read_directive(struct editor *editor) {
    const char *end = memchr(editor->at, '\n', (size_t)(editor->end - editor->at));
    struct span line = span_between(editor->at, end ? end : editor->end);
    struct line_marker marker;
    editor->at = span_end(line);
    if (!line_marker_read(line, &marker)) return;
    editor->file = marker.file;
    if (marker.enters && marker.system)
        map_put(editor->out.arena, &editor->system_files, editor->file.text, editor->file.length,
                editor);
}

static const char *skip_quoted(const char *at, const char *end) {
    char quote = *at;
    for (at++; at < end && *at != quote && *at != '\n'; at++) at += *at == '\\' && at + 1 < end;
    return at < end ? at + 1 : end;
}

// `at` is the quote of R"tag( ... )tag".
static const char *skip_raw_string(struct arena *arena, const char *at, const char *end) {
    const char *open = memchr(at, '(', (size_t)(end - at));
    if (!open) return end;
    const char *closing = arena_printf(arena, ")%.*s\"", SPAN_ARGS(span_between(at + 1, open)));
    const char *found = memmem(open, (size_t)(end - open), closing, strlen(closing));
    return found ? found + strlen(closing) : end;
}

static const char *skip_number(const char *at, const char *end) {
    for (at++; at < end; at++) {
        bool exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        if (!is_identifier_character(*at) && *at != '.' && *at != '\'' && !exponent_sign) break;
    }
    return at;
}

static const char *skip_token(struct arena *arena, const char *at, const char *end) {
    if (*at == '"' || *at == '\'') return skip_quoted(at, end);
    if (isdigit((unsigned char)*at) ||
        (*at == '.' && at + 1 < end && isdigit((unsigned char)at[1])))
        return skip_number(at, end);
    if (!is_identifier_character(*at)) return at + 1;
    const char *start = at;
    while (at < end && is_identifier_character(*at)) at++;
    return at < end && *at == '"' && at[-1] == 'R' && at - start <= 3
               ? skip_raw_string(arena, at, end)
               : at;
}

static bool next(struct editor *editor) {
    while (editor->at < editor->end &&
           (isspace((unsigned char)*editor->at) || *editor->at == '#')) {
        if (*editor->at == '#')
            read_directive(editor);
        else
            editor->at++;
    }
    const char *start = editor->at;
    if (start < editor->end) editor->at = skip_token(editor->out.arena, start, editor->end);
    editor->token = span_between(start, editor->at);
    return editor->token.length > 0;
}

static bool skip(struct editor *editor, int tokens) {
    while (tokens > 0 && next(editor)) tokens--;
    return tokens == 0;
}

static bool at_token(const struct editor *editor, const char *text) {
    return span_is(editor->token, text);
}

static void insert_after_token(struct editor *editor, const char *text) {
    strbuf_add_span(&editor->out, span_between(editor->copied, editor->at));
    strbuf_add(&editor->out, text);
    editor->copied = editor->at;
    editor->changes++;
}

static struct editor editor_new(struct arena *arena, struct span source) {
    struct editor editor = {.at = source.text,
                            .end = span_end(source),
                            .copied = source.text,
                            .out = strbuf_new(arena)};
    strbuf_reserve(&editor.out, source.length + source.length / 16);
    return editor;
}

static size_t editor_finish(struct editor *editor, struct span *source) {
    strbuf_add_span(&editor->out, span_between(editor->copied, editor->end));
    *source = (struct span){editor->out.text, editor->out.length};
    return editor->changes;
}

// Moves past the next __global__, or __device__ if that is wanted too. The preprocessor has made
// them __attribute__((global)) and __attribute__((device)).
static bool find_marked(struct editor *editor, bool devices) {
    while (next(editor)) {
        if (!at_token(editor, "__attribute__") || !skip(editor, 3)) continue;
        if (at_token(editor, "global") || (devices && at_token(editor, "device")))
            return skip(editor, 2);
    }
    return false;
}

// Moves to the brace that opens the function's body. False for a declaration or a variable.
static bool find_body(struct editor *editor) {
    int depth = 0;
    for (bool is_operator = false; next(editor);) {
        is_operator |= at_token(editor, "operator");
        depth += at_token(editor, "(") - at_token(editor, ")");
        if (depth > 0) continue;
        if (at_token(editor, "{")) return true;
        if (depth < 0 || at_token(editor, ";") || (at_token(editor, "=") && !is_operator)) break;
    }
    return false;
}

static bool is_double_that_fits_a_float(struct span token) {
    char text[64] = {0};
    if (token.length >= sizeof text || !strchr(".0123456789", *token.text)) return false;
    memcpy(text, token.text, token.length);
    bool hexadecimal = strpbrk(text, "xX") != NULL;
    char *end = NULL;
    double value = fabs(strtod(text, &end));
    return strpbrk(text, hexadecimal ? "pP" : ".eE") && end > text && !*end &&
           (value == 0 || (value >= FLT_MIN && value <= FLT_MAX));
}

size_t source_demote_literals(struct arena *arena, struct span *source, const char *toolkit) {
    struct editor editor = editor_new(arena, *source);
    while (find_marked(&editor, true)) {
        bool foreign = map_get(&editor.system_files, editor.file.text, editor.file.length) ||
                       span_starts_with(editor.file, toolkit);
        if (foreign || !find_body(&editor)) continue;
        for (int depth = 1; depth > 0 && next(&editor);) {
            depth += at_token(&editor, "{") - at_token(&editor, "}");
            if (is_double_that_fits_a_float(editor.token)) insert_after_token(&editor, "f");
        }
    }
    return editor_finish(&editor, source);
}

struct names {
    struct span *items; // empty where the name is unclear
    size_t count, capacity;
};

// Moves to the bracket after the kernel's name, if that is `identifier`.
static bool find_parameters(struct editor *editor, const char *identifier) {
    while (next(editor) && !at_token(editor, identifier)) {
        if (at_token(editor, ";") || at_token(editor, "{")) return false;
    }
    if (!next(editor) || !(at_token(editor, "(") || at_token(editor, "<"))) return false;
    for (int depth = at_token(editor, "<"); depth > 0 || !at_token(editor, "(");) {
        if (!next(editor) || at_token(editor, ";")) return false;
        depth += at_token(editor, "<") - at_token(editor, ">");
    }
    return true;
}

// A pack, or a name that hides a built-in variable, would make the inserted code mean something
// else.
static bool at_hazard(const struct editor *editor) {
    static const char *const hazards[] = {".", "blockDim", "gridDim", "threadIdx", "blockIdx"};
    for (size_t i = 0; i < COUNT_OF(hazards); i++) {
        if (at_token(editor, hazards[i])) return true;
    }
    return false;
}

// Reads one parameter, whose name is the last identifier outside brackets.
static bool read_parameter(struct editor *editor, struct span *name) {
    *name = (struct span){0};
    bool settled = false;
    int angles = 0;
    for (int brackets = 0; angles >= 0 && next(editor) && !at_hazard(editor);) {
        char first = *editor->token.text;
        bool outside = brackets == 0 && angles == 0;
        if (outside && (first == ',' || first == ')')) return true;
        if (outside && !settled && !at_token(editor, "__attribute__")) {
            bool attribute = first == '(' && editor->at < editor->end && *editor->at == '(';
            settled = first == '=' || first == '[' || (first == '(' && !attribute);
            if (is_identifier_character(first))
                *name = editor->token;
            else if (first != '=' && first != '[' && !attribute)
                *name = (struct span){0};
        }
        if (brackets == 0) angles += (first == '<') - (first == '>');
        brackets += (first == '(' || first == '[' || first == '{') -
                    (first == ')' || first == ']' || first == '}');
    }
    return false;
}

static bool read_parameters(struct editor *editor, struct names *names) {
    for (struct span name; !at_token(editor, ")");) {
        if (!read_parameter(editor, &name)) return false;
        VEC_PUSH(editor->out.arena, names, span_is(name, "void") ? (struct span){0} : name);
    }
    return true;
}

static void write_assumption(const struct fact *fact, const struct names *names,
                             struct strbuf *out) {
    static const char *const types[] = {
        [1] = "char", [2] = "short", [4] = "int", [8] = "long long"};
    if (fact->kind == FACT_BLOCK || fact->kind == FACT_GRID) {
        bool block = fact->kind == FACT_BLOCK;
        char axis = "xyz"[fact->index];
        strbuf_printf(out, " __builtin_assume(%s.%c == %" PRIu64 "U);",
                      block ? "blockDim" : "gridDim", axis, fact->value);
        strbuf_printf(out, " __builtin_assume(%s.%c < %" PRIu64 "U);",
                      block ? "threadIdx" : "blockIdx", axis, fact->value);
    } else if (fact->index < names->count && names->items[fact->index].length) {
        const char *place =
            arena_printf(out->arena, "((const char *)__builtin_addressof(%.*s) + %u)",
                         SPAN_ARGS(names->items[fact->index]), fact->offset);
        if (fact->kind == FACT_ALIGNED)
            strbuf_printf(out,
                          " __builtin_assume(((unsigned long long)*(void *const *)%s & %" PRIu64
                          ") == 0);",
                          place, fact->value - 1);
        else
            strbuf_printf(out, " __builtin_assume(*(const unsigned %s *)%s == %" PRIu64 "ULL);",
                          types[fact->size], place, fact->value);
    }
}

size_t source_assume(struct arena *arena, struct span *source, const char *identifier,
                     const struct guard *guard) {
    struct editor editor = editor_new(arena, *source);
    while (find_marked(&editor, false)) {
        struct names names = {0};
        if (!find_parameters(&editor, identifier) || !read_parameters(&editor, &names) ||
            !find_body(&editor))
            continue;
        struct strbuf assumptions = strbuf_new(arena);
        VEC_EACH (fact, guard) write_assumption(fact, &names, &assumptions);
        insert_after_token(&editor, assumptions.text);
    }
    return editor_finish(&editor, source);
}
