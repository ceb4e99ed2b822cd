// The steps of plan_resolve, and the state that they share. Nothing outside wrap/ includes this.
#pragma once

#include "wrap/plan.h"

struct planner {
    struct arena *arena;
    struct plan *plan;
    struct error *error;
    bool flatten;       // options files and flag variables must be written out
    size_t first_added; // where our flags start in plan->args
    size_t settled;     // the arguments before this one are stronger than any added now
    size_t offered;     // how many flags have been considered
    bool adds_nothing;  // nvcc gets the user's words as they are
};

#define planner_notice(planner, ...) \
    strvec_push((planner)->arena, &(planner)->plan->notices, \
                arena_printf((planner)->arena, __VA_ARGS__))
#define planner_reason(planner, ...) \
    strvec_push((planner)->arena, &(planner)->plan->reasons, \
                arena_printf((planner)->arena, __VA_ARGS__))

static inline const struct setting *planner_setting(const struct planner *planner, enum key key) {
    return &planner->plan->settings.values[key];
}

// scope.c: finds the sources, and the settings, cards and profile that hold for all of them.
bool planner_find_scope(struct planner *planner, const struct setting_list *given);
void planner_watch(struct planner *planner, const char *path);

// additions.c
// Adds a flag of our own making. `why` is for -v.
void planner_add(struct planner *planner, const char *word, const char *why);
// Why a flag may not be added, or NULL.
const char *planner_objection(const struct planner *planner, const struct nvcc_arg *arg);
// Adds those of a setting's flags that nothing stronger has decided. Fails on an unsafe one.
bool planner_offer(struct planner *planner, const struct strvec *words, bool from_file,
                   const char *why);
// Makes all that has been added stronger than what follows, and renews the summary.
void planner_settle(struct planner *planner);
// Such as "host = safe (the default)".
const char *planner_describe(const struct planner *planner, const struct setting *setting);

// modes.c: the `flags` settings with `precision` among them by strength, and `host`.
bool planner_add_settings(struct planner *planner);
bool planner_add_precision(struct planner *planner, const char *mode, const char *why);
bool planner_add_host(struct planner *planner);
// The families that `host` leaves no tuned result to change.
unsigned planner_host_families(const struct planner *planner);

// architecture.c
bool planner_choose_architectures(struct planner *planner);

// results.c
bool planner_wants_results(const struct planner *planner);
void planner_add_results(struct planner *planner);

// track.c: lets depfiles and compiler caches see what decided the plan.
void planner_track(struct planner *planner);
