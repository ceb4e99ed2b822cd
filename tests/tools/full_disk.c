// Preloaded, it makes the disk full for every file whose path contains the text in FULL_DISK.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) ssize_t write(int fd, const void *bytes, size_t size) {
    char link[64];
    char path[PATH_MAX] = {0};
    const char *full = getenv("FULL_DISK");
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (!full || readlink(link, path, sizeof path - 1) < 0 || !strstr(path, full))
        return syscall(SYS_write, fd, bytes, size);
    errno = ENOSPC;
    return -1;
}
