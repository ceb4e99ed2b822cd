// Arithmetic as C writes it, over macros. Integers have 64 bits, and overflow is an error.
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "base/span.h"
#include "tune/number.h"

// The text of each macro by its name. Those of `outer` count where `map` has none.
struct macros {
    struct map map;
    const struct macros *outer;
};

// Set the first three members and zero the rest.
struct scanner {
    const char *at;
    const struct macros *macros;
    struct error *error;

    unsigned depth, steps;
    bool skipping; // in an operand whose value does not count, so that arithmetic cannot fail
};

// The next character that is not a blank.
char scanner_peek(struct scanner *scanner);
// Moves past the token if it is next.
bool scanner_take(struct scanner *scanner, const char *token);
bool scanner_expect(struct scanner *scanner, const char *token);
// Says that `what` was expected here. Returns false.
bool scanner_fail(struct scanner *scanner, const char *what);
// How long the identifier at the start of `text` is.
size_t identifier_length(const char *text);

// Reads as far as the expression goes.
bool expression_read(struct scanner *scanner, struct number *value);
// The text must be an expression from end to end.
bool expression_evaluate(const char *text, const struct macros *macros, struct number *value,
                         struct error *error);
