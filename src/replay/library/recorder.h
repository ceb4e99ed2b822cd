// Sorts launches into shapes, and writes down where the time went.
#pragma once

#include "replay/library/launch.h"

struct recorded_launch {
    struct shape *shape;
    uint64_t ordinal, nanoseconds;
    uint32_t correlation;
};

struct recorder {
    struct map by_look; // shapes by their kernel, dimensions and values
    VEC(struct shape *) shapes;
    VEC(struct recorded_launch) launches;
};

void recorder_add(struct arena *arena, struct recorder *recorder, const struct launch *launch,
                  const struct field_value *values);
// Adds the time of each kernel and shape to the record.
void recorder_finish(struct arena *arena, struct recorder *recorder, struct strbuf *record);
