// Memory that is released all at once. Running out of memory ends the process.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// A zeroed arena is empty and ready.
struct arena {
    struct arena_block *blocks;
};

// Returns zeroed memory, aligned for any type.
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))

// Copies `size` bytes and ends the copy with a zero byte.
char *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Frees everything. The arena can be used again.
void arena_release(struct arena *arena);
