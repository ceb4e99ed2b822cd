#include "base/path.h"

#include "base/text.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *path_join(struct arena *arena, const char *directory, const char *name) {
    if (*name == '/') return arena_strdup(arena, name);
    return arena_printf(arena, "%s%s%s", directory, text_ends_with(directory, "/") ? "" : "/",
                        name);
}

char *path_directory(struct arena *arena, const char *path) {
    return arena_strdup(arena, dirname(arena_strdup(arena, path)));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_resolve(struct arena *arena, const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved)) return arena_strdup(arena, resolved);
    const char *directory = path_directory(arena, path);
    if (text_equal(directory, path) || strlen(path) >= PATH_MAX) return arena_strdup(arena, path);
    return path_join(arena, path_resolve(arena, directory), path_name(path));
}

char *path_relative(struct arena *arena, const char *directory, const char *path) {
    struct strvec from = {0};
    struct strvec to = {0};
    struct strvec way = {0};
    strvec_split(arena, &from, directory, "/");
    strvec_split(arena, &to, path, "/");
    size_t shared = 0;
    while (shared < from.count && shared < to.count &&
           text_equal(from.items[shared], to.items[shared]))
        shared++;
    for (size_t i = shared; i < from.count; i++) strvec_push(arena, &way, "..");
    for (size_t i = shared; i < to.count; i++) strvec_push(arena, &way, to.items[i]);
    return way.count ? strvec_join(arena, &way, "/") : arena_strdup(arena, ".");
}

char *path_of_program(struct arena *arena) {
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    return arena_copy(arena, path, length > 0 ? (size_t)length : 0);
}

char *path_installed(struct arena *arena, const char *name) {
    // Programs stand in PREFIX/bin or PREFIX/libexec/nvcc-tuned.
    const char *directory = path_directory(arena, path_of_program(arena));
    if (text_ends_with(directory, "/libexec/nvcc-tuned"))
        directory = path_directory(arena, directory);
    return path_join(arena, path_directory(arena, directory), name);
}
