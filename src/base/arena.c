#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 32 * 1024, ALIGNMENT = alignof(max_align_t) };

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
};

static _Noreturn void out_of_memory(void) {
    fputs("nvcc-tuned: error: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

static struct arena_block *add_block(struct arena *arena, size_t needed) {
    size_t size = needed > BLOCK_SIZE / 4 ? needed : BLOCK_SIZE;
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block) out_of_memory();
    block->size = size;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    // A block made for one large request goes second, so that the first keeps filling.
    struct arena_block **link =
        size == needed && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) out_of_memory();
    // At least one spare byte follows each allocation, so that ASan sees an overrun.
    size_t padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < padded) block = add_block(arena, padded);
    void *memory = block->bytes + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

char *arena_copy(struct arena *arena, const void *bytes, size_t size) {
    char *copy = arena_alloc(arena, size + 1, 1);
    if (size) memcpy(copy, bytes, size);
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0) out_of_memory();
    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        ASAN_UNPOISON_MEMORY_REGION(block->bytes, block->size);
        free(block);
    }
}
