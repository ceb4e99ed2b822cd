// The program's memory as it was before a launch and as the launch should leave it, kept on the
// device. All of this runs on the driver's thread.
#pragma once

#include "base/vec.h"
#include "gpu/driver.h"
#include "replay/compare.h"

struct region {
    uint64_t live, size;
    enum element_type element;
    bool written;  // the baseline changes it
    bool unstable; // and not in the same way each time
    uint64_t initial, expected;
};

// Set the first group of members, add the regions, and zero the rest.
struct snapshot {
    struct arena *arena;
    CUstream stream;
    struct tolerance tolerance;
    bool jittered; // work on slightly changed floating-point data
    VEC(struct region) regions;

    CUmodule module;
    CUfunction copy, compare;
    CUdeviceptr initial, expected, chunks, differences;
    unsigned chunk_count, written_chunks; // those of written regions come first
    struct difference *found;             // for each region, by the last comparison
    bool strayed;                         // a region that the baseline leaves alone has changed
};

bool snapshot_save_initial(struct snapshot *snapshot, struct error *error);
// After the baseline has run: finds what it wrote, and keeps that as the answer.
bool snapshot_save_expected(struct snapshot *snapshot, struct error *error);
bool snapshot_restore(struct snapshot *snapshot, struct error *error);
// Leaves the program's memory as it was found.
bool snapshot_restore_all(struct snapshot *snapshot, struct error *error);
// Compares all regions with the answer. `total` leaves out the unstable ones.
bool snapshot_compare(struct snapshot *snapshot, struct difference *total, struct error *error);
void snapshot_release(struct snapshot *snapshot);
