#include "tune/crew.h"

#include "base/file.h"
#include "base/janitor.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_member(const struct tuner *tuner, const struct card *card) {
    return tuner->options->all_devices ? text_equal(card->name, tuner->card->name)
                                       : card == tuner->card;
}

size_t crew_size(const struct tuner *tuner) {
    size_t size = 0;
    VEC_EACH (card, &tuner->plan->cards.list) size += is_member(tuner, card);
    return tuner->options->placebo ? 1 : size;
}

bool crew_takes(const struct tuner *tuner, size_t rank) {
    return !tuner->crew.size || rank % tuner->crew.size == tuner->crew.place;
}

// A copy reads the first tuner's files, and writes its own in a directory of its own.
static bool become_copy(struct tuner *tuner, const struct card *card, size_t place,
                        struct error *error) {
    tuner->crew = (struct crew){.size = crew_size(tuner), .place = place};
    tuner->card = card;
    tuner->on_progress = NULL;
    tuner->pool =
        (struct pool){.arena = tuner->arena, .width = howmany(tuner->pool.width, tuner->crew.size)};
    janitor_watch(getpid());
    janitor_leave();
    if (!janitor_start(&tuner->scratch, error)) return false;
    VEC_EACH (unit, &tuner->units) {
        (*unit)->variants.directory = tuner_path(tuner, "unit", "");
        if (!directory_make((*unit)->variants.directory, error)) return false;
    }
    return true;
}

void crew_run(struct tuner *tuner,
              bool (*work)(struct tuner *tuner, void *context, struct error *error),
              void *context) {
    VEC(pid_t) copies = {0};
    size_t finished = 0;
    if (crew_size(tuner) < 2) return;
    tuner_report(tuner, arena_printf(tuner->arena, "searching on %zu cards", crew_size(tuner)), -1);
    VEC_EACH (card, &tuner->plan->cards.list) {
        pid_t copy = is_member(tuner, card) ? fork() : -1;
        if (copy > 0) VEC_PUSH(tuner->arena, &copies, copy);
        if (copy != 0) continue;
        struct error error;
        bool ok = become_copy(tuner, card, copies.count, &error) && work(tuner, context, &error);
        janitor_finish();
        _exit(!ok);
    }
    VEC_EACH (copy, &copies) {
        int status = 0;
        finished += TEMP_FAILURE_RETRY(waitpid(*copy, &status, 0)) == *copy && status == 0;
        janitor_forget(*copy);
    }
    tuner->crew.has_run = true;
    tuner_note(tuner, "%zu of %zu cards did their share of the search", finished, crew_size(tuner));
}
