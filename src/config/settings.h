// Our own settings: the table of keys, and their values from each layer.
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum key {
    KEY_PROFILE,
    KEY_PRECISION,
    KEY_HOST,
    KEY_FLAGS,
    KEY_LEGACY_ARCH,
    KEY_NVCC,
    KEY_LAUNCHER,
    KEY_CONFIG,
    KEY_RESULTS,
    KEY_LOCK,
    KEY_TRACK,
    KEY_COUNT
};

// One KEY = VALUE, wherever it was written.
struct setting {
    const char *key, *value;
    const char *origin;    // such as "FILE:LINE" or "NVCC_TUNED_HOST"; NULL for a default
    const char *directory; // of its file; NULL outside a file
    size_t rank;           // the higher, the stronger
};

// Weakest first.
struct setting_list {
    struct setting *items;
    size_t count, capacity;
};

struct settings {
    struct setting values[KEY_COUNT]; // the strongest of each, or its default
    struct setting_list flags;        // `flags` add up, so all of them are here
    // The [tune] section of the nearest .nvcctune that has one, in file order. Keys are in lower
    // case with dashes; nothing else is checked.
    struct setting_list tune;
};
