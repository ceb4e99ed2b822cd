// What the libFuzzer targets share.
#pragma once

#include "base/file.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Stops the fuzzer at an input that breaks a property.
static inline void require(bool holds) {
    if (!holds) abort();
}

// The path of a file in memory that now holds these bytes.
static inline const char *input_as_file(struct arena *arena, const uint8_t *data, size_t size) {
    static int fd = -1;
    if (fd < 0) fd = memfd_create("input", 0);
    const char *path = arena_printf(arena, "/proc/self/fd/%d", fd);
    struct error error;
    require(file_write(path, data, size, &error));
    return path;
}
