// File names.
#pragma once

#include "base/arena.h"

// `name` inside `directory`, or `name` itself if it is absolute.
char *path_join(struct arena *arena, const char *directory, const char *name);
char *path_directory(struct arena *arena, const char *path);
const char *path_name(const char *path);
// Absolute, with links resolved as far as the path exists.
char *path_resolve(struct arena *arena, const char *path);
// The way from `directory` to `path`. Both come from path_resolve.
char *path_relative(struct arena *arena, const char *directory, const char *path);
// The running program's file.
char *path_of_program(struct arena *arena);
// A file of this installation, named from its prefix, such as "bin/nvcc-tuned".
char *path_installed(struct arena *arena, const char *name);
