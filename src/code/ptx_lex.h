// PTX text as tokens and statements. Each reader takes from the front of the span that it is given.
#pragma once

#include "base/span.h"

#include <stdint.h>

// A word (with its dots, as in "ld.global.f32" or "%tid.x"), a string or one other character.
// Blanks and comments are skipped. False at the end.
bool ptx_next_token(struct span *rest, struct span *token);
// True for a word that names something: no directive, register or number.
bool ptx_is_name(struct span token);
// The value of an unsigned decimal or hexadecimal token.
bool ptx_number(struct span token, uint64_t *value);

enum ptx_statement_kind {
    PTX_OPEN,      // {
    PTX_CLOSE,     // }
    PTX_LABEL,     // `opcode` is its name
    PTX_LOCATION,  // .loc, which ends with its line
    PTX_DIRECTIVE, // such as .reg or .pragma
    PTX_INSTRUCTION,
};

struct ptx_statement {
    enum ptx_statement_kind kind;
    struct span text;      // all of it, with its semicolon
    struct span predicate; // such as "@!%p1 "; may be empty
    struct span opcode;    // with its modifiers
    struct span operands;  // without the semicolon
};

// Reads the next statement of a function's body. False at the end.
bool ptx_next_statement(struct span *rest, struct ptx_statement *statement);
// Reads one operand: the text up to a comma that is outside all brackets.
bool ptx_next_operand(struct span *rest, struct span *operand);
// Whether "ld.global.f32" has the part "ld", "global" or "f32".
bool ptx_opcode_has(struct span opcode, const char *part);
// Whether the part before the first dot is `name`.
bool ptx_opcode_is(struct span opcode, const char *name);
// The last part of an opcode, which is usually its type, such as "f32".
struct span ptx_opcode_type(struct span opcode);
// The bytes in a type such as "u16", ".b64" or "f16x2"; 0 for anything else.
unsigned ptx_type_size(struct span type);
