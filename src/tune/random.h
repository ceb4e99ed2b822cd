// Random numbers that every run repeats.
#pragma once

#include <stdint.h>

// The number at this place in one long sequence (SplitMix64).
static inline uint64_t random_at(uint64_t place) {
    uint64_t bits = (place + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// From 0 up to 1, and exact as a float.
static inline double random_fraction(uint64_t bits) {
    return (double)(int32_t)(bits >> 40) * 0x1p-24;
}
