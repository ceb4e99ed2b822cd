// Profiles: YAML files that say what we know about a kind of card.
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "config/owner.h"

// All zero under `generic`. Sizes are in bytes.
struct hardware {
    long registers_per_sm, registers_per_block, registers_per_thread;
    long threads_per_sm, threads_per_block, blocks_per_sm, warp_size;
    long shared_per_sm, shared_per_block;
    long shared_per_block_optin, shared_reserved_per_block;
    long fp64_ratio; // how many FP32 operations take the time of one in FP64
};

// A name with its words: a precision or host mode with its flags, or a knob with its values.
struct profile_entry {
    const char *name;
    struct strvec words;
    const char *origin; // "FILE:LINE"
};

// In file order. A profile's entry takes the place of the same name's in the one that it extends.
struct profile_table {
    struct profile_entry *items;
    size_t count, capacity;
};

struct profile {
    const char *name, *description;
    bool measured;          // checked on a card; not inherited
    struct strvec cards;    // patterns for the card names that it is for; not inherited
    VEC(int) architectures; // such as 90; `hardware` describes the first. Empty under `generic`
    struct hardware hardware;
    struct profile_table precision, host, search;
    struct strvec lineage; // its name, then those that it extends
    struct strvec files;   // theirs
};

// `name` is a profile's name, sm_NN, or a YAML file.
bool profile_load(struct arena *arena, const char *name, struct owner_rule *rule,
                  struct profile *profile, struct error *error);
// The profile that names the card, or else the nearest for its compute capability.
bool profile_for_card(struct arena *arena, const char *card, int capability,
                      struct owner_rule *rule, struct profile *profile, struct error *error);
// The names of the user's profiles and the shipped ones, sorted.
struct strvec profile_names(struct arena *arena);

// Whether a `profile` value is a file's path and not a name.
bool profile_is_path(const char *name);
// A pattern may start at any word of the name, so that `rtx*` matches "NVIDIA GeForce RTX 4090".
bool card_name_matches(const char *pattern, const char *card);
bool profile_matches_card(const struct profile *profile, const char *card);
const struct profile_entry *profile_table_find(const struct profile_table *table, const char *name);
