// Reads cubins with libelf.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Hashes the machine code and constants. The rest of the file also differs where the code does not.
bool cubin_hash(const char *path, uint64_t *hash, struct error *error);
