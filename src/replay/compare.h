// How results are compared, on the device and on the host. This header is both C and CUDA C.
#pragma once

#include "code/element.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__ static inline
#else
#define ANYWHERE static inline
#endif

// A floating-point element may differ by `absolute + relative * |expected|`.
struct tolerance {
    double relative, absolute;
};

// Ordered: each says more than the one before.
enum deviation {
    DEVIATION_NONE, // identical bits
    DEVIATION_TOLERATED,
    DEVIATION_TOO_LARGE, // a wider tolerance would cover it
    DEVIATION_WRONG,     // an integer, data of unknown type, or a new NaN or infinity
};

struct difference {
    uint32_t deviation;
    float relative; // the least relative tolerance that, with the absolute one given, covers all
    float absolute; // the largest error
};

// A piece of one region of the program's memory, and of its two copies.
struct chunk {
    uint64_t live, initial, expected;
    uint32_t size, region, element;
};

enum chunk_move { CHUNK_SAVE_INITIAL, CHUNK_SAVE_EXPECTED, CHUNK_RESTORE, CHUNK_JITTER };

struct word {
    uint64_t low, high;
} __attribute__((aligned(16)));

ANYWHERE void difference_merge(struct difference *total, struct difference more) {
    if (more.deviation > total->deviation) total->deviation = more.deviation;
    total->relative = fmaxf(total->relative, more.relative);
    total->absolute = fmaxf(total->absolute, more.absolute);
}

// 0 for data that must match exactly.
ANYWHERE uint32_t element_size(uint32_t element) {
    if (element == ELEMENT_F16 || element == ELEMENT_BF16) return 2;
    if (element == ELEMENT_F32) return 4;
    return element == ELEMENT_F64 ? 8 : 0;
}

ANYWHERE double element_value(uint32_t element, uint64_t bits) {
    if (element == ELEMENT_F16) {
        int exponent = (int)(bits >> 10 & 31);
        double fraction = (double)(bits & 1023);
        double size = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
        if (exponent == 31) size = fraction > 0 ? NAN : INFINITY;
        return bits >> 15 ? -size : size;
    }
    double wide = 0;
    float narrow = 0;
    uint32_t narrow_bits = (uint32_t)(element == ELEMENT_BF16 ? bits << 16 : bits);
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    return element == ELEMENT_F64 ? wide : (double)narrow;
}

ANYWHERE struct difference compare_values(double actual, double expected,
                                          struct tolerance tolerance) {
    struct difference difference = {DEVIATION_WRONG, 0, 0};
    int exact = tolerance.relative == 0 && tolerance.absolute == 0;
    if (isnan(actual) && isnan(expected))
        difference.deviation = exact ? DEVIATION_TOO_LARGE : DEVIATION_TOLERATED;
    if (!isfinite(actual) || !isfinite(expected)) return difference;
    double error = fabs(actual - expected);
    int tolerated = !exact && error <= tolerance.absolute + tolerance.relative * fabs(expected);
    difference.deviation = tolerated ? DEVIATION_TOLERATED : DEVIATION_TOO_LARGE;
    difference.absolute = (float)error;
    difference.relative =
        error > tolerance.absolute ? (float)((error - tolerance.absolute) / fabs(expected)) : 0;
    return difference;
}

// Compares up to 8 bytes that start on an element.
ANYWHERE void compare_bits(uint64_t actual, uint64_t expected, uint32_t element,
                           struct tolerance tolerance, struct difference *total) {
    uint32_t bits = element_size(element) * 8;
    if (actual != expected && !bits) total->deviation = DEVIATION_WRONG;
    for (uint32_t shift = 0; actual != expected && bits && shift < 64; shift += bits) {
        uint64_t mask = UINT64_MAX >> (64 - bits);
        uint64_t ours = actual >> shift & mask;
        uint64_t theirs = expected >> shift & mask;
        if (ours != theirs)
            difference_merge(total, compare_values(element_value(element, ours),
                                                   element_value(element, theirs), tolerance));
    }
}

// How many leading bytes can be handled as whole words.
ANYWHERE size_t bytes_in_words(const void *a, const void *b, size_t size) {
    return ((uintptr_t)a | (uintptr_t)b) % sizeof(struct word) ? 0
                                                               : size - size % sizeof(struct word);
}

// Each of `lanes` threads calls these two with its own `lane`, and so does its share.
ANYWHERE struct difference compare_bytes(const void *actual, const void *expected, size_t size,
                                         uint32_t element, struct tolerance tolerance, size_t lane,
                                         size_t lanes) {
    struct difference total = {DEVIATION_NONE, 0, 0};
    size_t whole = bytes_in_words(actual, expected, size);
    for (size_t i = lane; i < whole / sizeof(struct word); i += lanes) {
        struct word ours = ((const struct word *)actual)[i];
        struct word theirs = ((const struct word *)expected)[i];
        compare_bits(ours.low, theirs.low, element, tolerance, &total);
        compare_bits(ours.high, theirs.high, element, tolerance, &total);
    }
    for (size_t at = whole + lane * 8; at < size; at += lanes * 8) {
        uint64_t ours = 0;
        uint64_t theirs = 0;
        size_t count = size - at < 8 ? size - at : 8;
        memcpy(&ours, (const char *)actual + at, count);
        memcpy(&theirs, (const char *)expected + at, count);
        compare_bits(ours, theirs, element, tolerance, &total);
    }
    return total;
}

ANYWHERE void *address_as_pointer(uint64_t address) { return (void *)(uintptr_t)address; }

// Scrambles the low bits of each normal float or double, which moves it by under 1 part in 30,000.
// Round numbers hide changes in rounding. Doing this twice gives the original back.
ANYWHERE void chunk_jitter(const struct chunk *chunk, size_t lane, size_t lanes) {
    uint32_t *narrow = (uint32_t *)address_as_pointer(chunk->live);
    uint64_t *wide = (uint64_t *)address_as_pointer(chunk->live);
    size_t size = element_size(chunk->element);
    for (size_t i = lane; size >= 4 && chunk->live % size == 0 && i < chunk->size / size;
         i += lanes) {
        uint64_t noise = (chunk->live + i + 1) * 0x9E3779B97F4A7C15ULL;
        uint64_t exponent = size == 4 ? narrow[i] >> 23 & 0xFF : wide[i] >> 52 & 0x7FF;
        if (exponent == 0 || exponent == (size == 4 ? 0xFF : 0x7FF)) continue;
        if (size == 4)
            narrow[i] ^= (uint32_t)(noise >> 56);
        else
            wide[i] ^= noise >> 27;
    }
}

ANYWHERE void chunk_copy(const struct chunk *chunk, uint32_t move, size_t lane, size_t lanes) {
    if (move == CHUNK_JITTER) {
        chunk_jitter(chunk, lane, lanes);
        return;
    }
    uint64_t saved = move == CHUNK_SAVE_EXPECTED ? chunk->expected : chunk->initial;
    void *to = address_as_pointer(move == CHUNK_RESTORE ? chunk->live : saved);
    const void *from = address_as_pointer(move == CHUNK_RESTORE ? saved : chunk->live);
    size_t size = chunk->size;
    size_t whole = bytes_in_words(to, from, size);
    for (size_t i = lane; i < whole / sizeof(struct word); i += lanes)
        ((struct word *)to)[i] = ((const struct word *)from)[i];
    for (size_t i = whole + lane; i < size; i += lanes)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

ANYWHERE struct difference chunk_compare(const struct chunk *chunk, struct tolerance tolerance,
                                         size_t lane, size_t lanes) {
    return compare_bytes(address_as_pointer(chunk->live), address_as_pointer(chunk->expected),
                         chunk->size, chunk->element, tolerance, lane, lanes);
}
