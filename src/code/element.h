// What a buffer holds, as far as comparing results goes.
#pragma once

enum element_type {
    ELEMENT_UNKNOWN, // compared exactly, until something says otherwise
    ELEMENT_EXACT,   // integers, or a mixture
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F32,
    ELEMENT_F64,
};

// What two claims about one buffer add up to.
static inline enum element_type element_merge(enum element_type a, enum element_type b) {
    if (a == ELEMENT_UNKNOWN) return b;
    return b == ELEMENT_UNKNOWN || a == b ? a : ELEMENT_EXACT;
}
