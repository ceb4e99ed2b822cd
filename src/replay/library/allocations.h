// The memory that the program holds.
#pragma once

#include "base/vec.h"
#include "code/element.h"

#include <cuda.h>
#include <stdint.h>

enum memory_kind { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED };

struct allocation {
    uint64_t address, size;
    uint64_t serial; // the order in which it was made
    CUcontext context;
    enum memory_kind kind;
    enum element_type element; // what the kernels that were given it say
    bool given;                // a kernel has had it as an argument
    bool in_graph;             // so has a kernel in a graph, whose copies we do not see
};

// Ordered by address.
struct allocations {
    struct allocation *items;
    size_t count, capacity;
};

void allocations_add(struct arena *arena, struct allocations *allocations,
                     struct allocation allocation);
// The one that holds this address, or NULL. It stays in place until the next change.
struct allocation *allocations_find(const struct allocations *allocations, uint64_t address);
void allocations_remove(struct allocations *allocations, struct allocation *allocation);
