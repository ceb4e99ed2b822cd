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

enum key_trait {
    KEY_PATH = 1 << 0,          // always a path; otherwise one only if it has a slash
    KEY_NOT_IN_FILES = 1 << 1,  // it decides which files are read
    KEY_NOT_UNDER_GPU = 1 << 2, // it decides which [gpu] sections apply
};

struct key_definition {
    const char *name;
    const char *fallback; // the default, or NULL
    const char *choices;  // with blanks between them; NULL if any value will do
    const char *help;
    unsigned traits;
};

extern const struct key_definition key_definitions[KEY_COUNT];

// One KEY = VALUE, wherever it was written.
struct setting {
    const char *key, *value;
    const char *origin;    // such as "FILE:LINE" or "NVCC_TUNED_HOST"; NULL for a default
    const char *directory; // of its file; NULL outside a file
    size_t rank;           // the higher, the stronger; the same throughout a section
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

// Checks a setting as it was written, and gives its key and value their standard spelling. A
// relative path then no longer depends on the file that it stood in.
bool setting_check(struct arena *arena, struct setting *setting, struct error *error);
// The key of a checked setting.
enum key setting_key(const struct setting *setting);
// Gives an error the setting's origin, unless it has one. Returns false.
bool setting_blame(const struct setting *setting, struct error *error);

struct settings settings_defaults(void);
// Lays a checked setting over the others, as the strongest so far.
void settings_apply(struct arena *arena, struct settings *settings, struct setting setting);
// Appends the checked NVCC_TUNED_KEY variables.
bool settings_read_environment(struct arena *arena, struct setting_list *list, struct error *error);
// $XDG_CONFIG_HOME/nvcc-tuned, or NULL with no home.
const char *settings_user_directory(struct arena *arena);
