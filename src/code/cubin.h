// Reads cubins with libelf.
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "base/vec.h"

struct machine_code {
    size_t size; // in bytes
    uint64_t hash;
};

// Hashes the machine code and constants. The rest of the file also differs where the code does not.
bool cubin_hash(const char *path, uint64_t *hash, struct error *error);
// Maps the name of each function to its `struct machine_code`.
bool cubin_read_code(struct arena *arena, const char *path, struct map *functions,
                     struct error *error);
// Only the names.
bool cubin_functions(struct arena *arena, const char *path, struct strvec *names,
                     struct error *error);
