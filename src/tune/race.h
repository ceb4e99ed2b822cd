// Times entrants in interleaved rounds, and stops timing those that have clearly lost.
#pragma once

#include "tune/stats.h"

struct entrant {
    void *item;
    struct samples *samples; // each round adds one
};

struct race {
    struct entrant
        *entrants; // the first is the baseline, which runs in every round; the rest get reordered
    size_t count;
    size_t rounds;
    // Puts a time for each entrant in `times`. False ends the race.
    bool (*time)(void *context, const struct entrant *entrants, size_t count, double *times);
    void *context;
};

void race_run(struct arena *arena, struct race *race);
