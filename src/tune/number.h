// The numbers of --launch and --where, and the C types that they are stored as.
#pragma once

#include "code/element.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct number_type {
    const char *name;
    unsigned size;
    enum element_type element; // ELEMENT_EXACT for integers
    char letter;               // NumPy's: 'i', 'u' or 'f'
};

struct number {
    bool is_real;
    int64_t whole;
    double real;
    const struct number_type *type; // if it is the result of a cast
};

// The type whose name stands at the start of `text`, or NULL.
const struct number_type *number_type_at(const char *text);
// The usual type of this size and letter, or NULL.
const struct number_type *number_type_of(char letter, unsigned size);

static inline struct number number_whole(int64_t whole) { return (struct number){.whole = whole}; }
static inline struct number number_real(double real) {
    return (struct number){.is_real = true, .real = real};
}
static inline double number_value(struct number number) {
    return number.is_real ? number.real : (double)number.whole;
}

// Whether the type can hold it. An integer type holds what fits it signed or unsigned.
bool number_fits(struct number number, const struct number_type *type);
// The bits of a number that fits, in the low bytes.
uint64_t number_bits(struct number number, const struct number_type *type);
