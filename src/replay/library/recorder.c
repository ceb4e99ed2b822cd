#include "replay/library/recorder.h"

#include "code/symbol.h"
#include "replay/library/activity.h"

#include <stdlib.h>

// An argument such as a step counter makes every launch a new shape. The first ones then stand for
// all.
enum { MOST_SHAPES_OF_A_KERNEL = 2048 };

// A launch within this share of its shape's mean time is typical. The earliest such launch is
// replayed, since the program reaches it soonest and has not yet stored the answer.
static const double typical_spread = 0.35;

struct shape {
    struct shape_time time;
    const struct field_value *values;
    size_t values_size;
    double distance; // of the chosen launch's time from the mean, as a share of it
};

void recorder_add(struct arena *arena, struct recorder *recorder, const struct launch *launch,
                  const struct field_value *values) {
    struct shape_time time = {.dimensions = launch->dimensions,
                              .kernel = launch->kernel->index,
                              .cooperative = launch->cooperative};
    size_t values_size = launch->kernel->fields.count * sizeof *values;
    char look[sizeof time + values_size];
    memcpy(look, &time, sizeof time);
    memcpy(look + sizeof time, values, values_size);
    struct shape *shape = map_get(&recorder->by_look, look, sizeof look);
    if (!shape) {
        if (launch->kernel->shapes == MOST_SHAPES_OF_A_KERNEL) return;
        launch->kernel->shapes++;
        const char *kept = arena_copy(arena, look, sizeof look);
        shape = ARENA_NEW(arena, struct shape, 1);
        *shape = (struct shape){time, (const void *)(kept + sizeof time), values_size, INFINITY};
        map_put(arena, &recorder->by_look, kept, sizeof look, shape);
        VEC_PUSH(arena, &recorder->shapes, shape);
    }
    shape->time.launches++;
    VEC_PUSH(arena, &recorder->launches,
             (struct recorded_launch){shape, launch->kernel->launches, 0, launch->correlation});
}

static int by_correlation(const void *a, const void *b) {
    uint32_t first = ((const struct recorded_launch *)a)->correlation;
    uint32_t second = ((const struct recorded_launch *)b)->correlation;
    return ORDER(first, second);
}

static void write_kernel_times(struct arena *arena, const struct executions *executions,
                               struct strbuf *record) {
    struct map times = {0};
    struct strvec names = {0};
    VEC_EACH (execution, executions) {
        struct kernel_time *time = map_get_text(&times, execution->name);
        if (!time) {
            time = ARENA_NEW(arena, struct kernel_time, 1);
            map_put_text(arena, &times, execution->name, time);
            strvec_push(arena, &names, execution->name);
        }
        time->launches++;
        time->nanoseconds += execution->nanoseconds;
    }
    VEC_EACH (name, &names) {
        const char *stable = symbol_stable(arena, *name);
        message_add(record, MESSAGE_KERNEL_TIME, map_get_text(&times, *name),
                    sizeof(struct kernel_time), stable, strlen(stable));
    }
}

static void choose_typical_launches(struct recorder *recorder) {
    VEC_EACH (launch, &recorder->launches) {
        struct shape *shape = launch->shape;
        if (!launch->nanoseconds || shape->distance <= typical_spread) continue;
        double distance = fabs((double)launch->nanoseconds * (double)shape->time.launches /
                                   (double)shape->time.nanoseconds -
                               1);
        if (distance >= shape->distance) continue;
        shape->distance = distance;
        shape->time.ordinal = launch->ordinal;
    }
}

void recorder_finish(struct arena *arena, struct recorder *recorder, struct strbuf *record) {
    struct executions executions = activity_take();
    write_kernel_times(arena, &executions, record);
    if (!recorder->launches.count) return;
    VEC_SORT(&recorder->launches, by_correlation);
    VEC_EACH (execution, &executions) {
        struct recorded_launch key = {.correlation = execution->correlation};
        struct recorded_launch *launch = bsearch(
            &key, recorder->launches.items, recorder->launches.count, sizeof key, by_correlation);
        if (!launch) continue;
        launch->nanoseconds = execution->nanoseconds;
        launch->shape->time.nanoseconds += execution->nanoseconds;
    }
    choose_typical_launches(recorder);
    VEC_EACH (shape, &recorder->shapes)
        message_add(record, MESSAGE_SHAPE, &(*shape)->time, sizeof(*shape)->time, (*shape)->values,
                    (*shape)->values_size);
}
