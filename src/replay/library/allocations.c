#include "replay/library/allocations.h"

#include <string.h>

// How many start at or below the address.
static size_t count_up_to(const struct allocations *allocations, uint64_t address) {
    size_t low = 0;
    for (size_t high = allocations->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (allocations->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct allocation *allocations_find(const struct allocations *allocations, uint64_t address) {
    size_t count = count_up_to(allocations, address);
    struct allocation *last = count ? &allocations->items[count - 1] : NULL;
    return last && address - last->address < last->size ? last : NULL;
}

void allocations_remove(struct allocations *allocations, struct allocation *allocation) {
    size_t after = (size_t)(allocations->items + --allocations->count - allocation);
    memmove(allocation, allocation + 1, after * sizeof *allocation);
}

void allocations_add(struct arena *arena, struct allocations *allocations,
                     struct allocation allocation) {
    if (!allocation.size) return;
    // Whatever lay here before was freed in a way that we did not see.
    for (size_t count;
         (count = count_up_to(allocations, allocation.address + allocation.size - 1));) {
        struct allocation *old = &allocations->items[count - 1];
        if (old->address + old->size <= allocation.address) break;
        allocations_remove(allocations, old);
    }
    size_t place = count_up_to(allocations, allocation.address);
    VEC_PUSH(arena, allocations, allocation);
    memmove(&allocations->items[place + 1], &allocations->items[place],
            (allocations->count - 1 - place) * sizeof allocation);
    allocations->items[place] = allocation;
}
