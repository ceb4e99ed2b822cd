// Hashes of content, and a table from names to pointers.
#pragma once

#include "base/arena.h"

#include <stdint.h>

// Pass one call's result as the next one's `seed` to hash a sequence. Lock files store these
// values.
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t hash_text(uint64_t seed, const char *text);
// Sixteen hexadecimal digits.
char *hash_format(struct arena *arena, uint64_t hash);

// A zeroed map is empty and ready. It keeps the key pointers that it is given.
struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

// The value under a key, or NULL.
void *map_get(const struct map *map, const void *key, size_t size);
void map_put(struct arena *arena, struct map *map, const void *key, size_t size, void *value);
void *map_get_text(const struct map *map, const char *key);
void map_put_text(struct arena *arena, struct map *map, const char *key, void *value);
