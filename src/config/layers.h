// The layers of settings for one source: the user's file, each .nvcctune above the source, the
// environment and the command line.
#pragma once

#include "base/hash.h"
#include "config/owner.h"
#include "config/tunefile.h"

// What the sources of one command share. Zero it, then fill `given`.
struct layer_store {
    struct setting_list given; // from the environment with rank 0, then the command line with 1
    struct map files;          // each is read once
};

struct layers {
    const char *source; // absolute; NULL for a link
    const struct setting_list *given;
    VEC(const struct tunefile *) files; // strongest first
    const char *project;                // the directory of the nearest .nvcctune, or NULL
};

bool layers_find(struct arena *arena, struct layer_store *store, const char *source,
                 struct owner_rule *rule, struct layers *layers, struct error *error);
// `gpus` are the names that [gpu] sections may match.
struct settings layers_resolve(struct arena *arena, const struct layers *layers,
                               const struct strvec *gpus);
