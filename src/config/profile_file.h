// Reading one profile's YAML. profile.h finds the files and follows `extends`.
#pragma once

#include "config/document.h"
#include "config/profile.h"

bool profile_file_parse(struct arena *arena, const char *path, struct node *root,
                        struct error *error);
// The value of `extends`, or NULL.
const struct node *profile_file_parent(const struct node *root);
// Lays the file's content over what `profile` has inherited.
bool profile_file_apply(struct arena *arena, const struct node *root, struct profile *profile,
                        struct error *error);
