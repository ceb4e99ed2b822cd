#include "tune/number.h"

#include "base/text.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

#define INTEGER(name, size, letter) \
    { name, size, ELEMENT_EXACT, letter }

// A name stands before any other that it starts with.
static const struct number_type types[] = {
    {"float", 4, ELEMENT_F32, 'f'},
    {"double", 8, ELEMENT_F64, 'f'},
    {"half", 2, ELEMENT_F16, 'f'},
    {"__half", 2, ELEMENT_F16, 'f'},
    {"__nv_bfloat16", 2, ELEMENT_BF16, 'V'},
    INTEGER("char", 1, 'i'),
    INTEGER("short", 2, 'i'),
    INTEGER("int", 4, 'i'),
    INTEGER("long long", 8, 'i'),
    INTEGER("long", 8, 'i'),
    INTEGER("unsigned char", 1, 'u'),
    INTEGER("unsigned short", 2, 'u'),
    INTEGER("unsigned int", 4, 'u'),
    INTEGER("unsigned long long", 8, 'u'),
    INTEGER("unsigned long", 8, 'u'),
    INTEGER("unsigned", 4, 'u'),
    INTEGER("size_t", 8, 'u'),
    INTEGER("int8_t", 1, 'i'),
    INTEGER("int16_t", 2, 'i'),
    INTEGER("int32_t", 4, 'i'),
    INTEGER("int64_t", 8, 'i'),
    INTEGER("uint8_t", 1, 'u'),
    INTEGER("uint16_t", 2, 'u'),
    INTEGER("uint32_t", 4, 'u'),
    INTEGER("uint64_t", 8, 'u'),
};

const struct number_type *number_type_at(const char *text) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *rest = text_after(text, types[i].name);
        if (rest && !isalnum((unsigned char)*rest) && *rest != '_') return &types[i];
    }
    return NULL;
}

const struct number_type *number_type_of(char letter, unsigned size) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (types[i].letter == letter && types[i].size == size) return &types[i];
    }
    return NULL;
}

bool number_fits(struct number number, const struct number_type *type) {
    double value = number_value(number);
    if (type->element == ELEMENT_F64) return true;
    if (type->element != ELEMENT_EXACT)
        return fabs(value) <= (type->element == ELEMENT_F16 ? 65504 : FLT_MAX);
    if (type->size == sizeof number.whole) return !number.is_real || fabs(value) < 0x1p63;
    return value >= -ldexp(1, (int)type->size * 8 - 1) && value < ldexp(1, (int)type->size * 8);
}

// Rounds to nearest. A carry out of the fraction runs into the exponent, as it should.
static uint64_t half_bits(double value) {
    int exponent = value == 0 ? -14 : ilogb(value);
    if (exponent < -14) exponent = -14;
    uint64_t size =
        (uint64_t)(exponent + 14) * 1024 + (uint64_t)rint(ldexp(fabs(value), 10 - exponent));
    return signbit(value) ? size | 0x8000 : size;
}

uint64_t number_bits(struct number number, const struct number_type *type) {
    double wide = number_value(number);
    uint64_t bits = 0;
    if (type->element == ELEMENT_EXACT)
        return (uint64_t)(number.is_real ? (int64_t)wide : number.whole) &
               UINT64_MAX >> (64 - 8 * type->size);
    if (type->element == ELEMENT_F16) return half_bits(wide);
    if (type->element == ELEMENT_F64) {
        memcpy(&bits, &wide, sizeof wide);
        return bits;
    }
    float narrow = (float)wide;
    memcpy(&bits, &narrow, sizeof narrow);
    return type->element == ELEMENT_F32 ? bits : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
