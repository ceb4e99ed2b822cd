#include "config/lock.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "config/lock_format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE_LIMIT = 32 << 20 };

static bool refuse_size(const char *path, struct error *error) {
    return error_set(error, "%s is larger than the limit of %d MiB", path, SIZE_LIMIT >> 20);
}

// Every compile looks through the lock, so it is mapped and not copied.
static bool read_open_file(struct arena *arena, const char *path, int fd, const char *file,
                           struct lock *lock, struct error *error) {
    struct stat status;
    if (fstat(fd, &status) != 0) return error_errno(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode)) return error_set(error, "%s is not a regular file", path);
    if (status.st_size > SIZE_LIMIT) return refuse_size(path, error);
    size_t size = (size_t)status.st_size;
    if (!size) return true;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    if (text == MAP_FAILED) return error_errno(error, "cannot read %s", path);
    bool ok = lock_parse(arena, path, text, size, file, lock, error);
    munmap(text, size);
    return ok;
}

bool lock_read_for(struct arena *arena, const char *path, const char *file, struct lock *lock,
                   struct error *error) {
    *lock = (struct lock){0};
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return errno == ENOENT || error_errno(error, "cannot read %s", path);
    bool ok = read_open_file(arena, path, fd, file, lock, error);
    close(fd);
    return ok;
}

bool lock_read(struct arena *arena, const char *path, struct lock *lock, struct error *error) {
    return lock_read_for(arena, path, NULL, lock, error);
}

const char *lock_stand_in(struct arena *arena, const char *source) {
    const char *directory = cache_directory(arena);
    if (!directory) return NULL;
    return arena_printf(arena, "%s/untuned-%s", directory,
                        hash_format(arena, hash_text(0, path_name(source))));
}

// The file is its own lock, open for writing as NFS requires. Each writer renames a new file into
// place, so one that has waited must check that it still holds the current one.
static int acquire(const char *path) {
    for (;;) {
        int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd < 0) return -1;
        struct stat held;
        struct stat current;
        bool locked = TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0 && fstat(fd, &held) == 0;
        if (locked && stat(path, &current) == 0 && current.st_ino == held.st_ino) return fd;
        int reason = errno;
        close(fd);
        errno = reason;
        if (!locked) return -1;
    }
}

static const char *identity(struct arena *arena, const struct lock_result *result) {
    return arena_printf(arena, "%s\n%s\n%s", result->file, result->gpu, result->toolkit);
}

// The last result of each identity stays.
static struct lock merge(struct arena *arena, struct lock all, const struct lock *changes) {
    struct map last = {0};
    struct lock merged = {0};
    VEC_EACH (change, &changes->results) VEC_PUSH(arena, &all.results, *change);
    VEC_EACH (result, &all.results) map_put_text(arena, &last, identity(arena, result), result);
    VEC_EACH (result, &all.results) {
        if (map_get_text(&last, identity(arena, result)) == result &&
            (result->kernels.count || result->flags.count))
            VEC_PUSH(arena, &merged.results, *result);
    }
    return merged;
}

static bool rewrite(struct arena *arena, const char *path, int fd, const struct lock *changes,
                    struct error *error) {
    struct lock lock = {0};
    struct strbuf text = strbuf_new(arena);
    if (!read_open_file(arena, path, fd, NULL, &lock, error)) return false;
    bool had_results = lock.results.count;
    lock = merge(arena, lock, changes);
    if (!had_results && !lock.results.count) return true;
    if (!lock_emit(&lock, &text, error)) return false;
    if (text.length > SIZE_LIMIT) return refuse_size(path, error);
    // Nor may it pass a limit that would stop it from being read.
    return lock_parse(arena, path, text.text, text.length, NULL, &lock, error) &&
           file_replace(path, text.text, text.length, error);
}

bool lock_update(struct arena *arena, const char *path, const struct lock *changes,
                 struct error *error) {
    path = path_resolve(arena, path);
    int fd = acquire(path);
    if (fd < 0) return error_errno(error, "cannot write %s", path);
    bool ok = rewrite(arena, path, fd, changes, error);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size) unlink(path);
    close(fd);
    VEC_EACH (change, &changes->results) {
        const char *stand_in = ok ? lock_stand_in(arena, change->file) : NULL;
        if (stand_in) utimensat(AT_FDCWD, stand_in, NULL, 0);
    }
    return ok;
}
