#include "tune/save.h"

#include "base/file.h"
#include "tune/sweep/survey.h"
#include "tune/trial.h"

bool save_check(struct tuner *tuner, struct error *error) {
    VEC_EACH (source, &tuner->sources) {
        struct arena scratch = {0};
        struct lock lock;
        bool ok = lock_read(&scratch, source->file->lock_path, &lock, error);
        arena_release(&scratch);
        if (!ok) return false;
    }
    return true;
}

static struct lock changes_for(struct tuner *tuner, const struct source *source,
                               const struct confirmation *confirmation) {
    struct lock changes = {0};
    VEC_EACH (unit, &tuner->units) {
        if (text_equal((*unit)->source->path, source->file->path))
            trial_add_chosen(tuner, &changes, *unit);
    }
    struct lock_result *result = trial_add_flags(tuner, &changes, source, &tuner->flags);
    result->speedup = confirmation->speedup.estimate;
    if (!result->flags.count) return changes;
    survey_add_inputs(tuner, source, result);
    if (confirmation->difference.deviation != DEVIATION_NONE)
        result->tolerance = tuner->options->tolerance_text;
    return changes;
}

bool save_results(struct tuner *tuner, const struct confirmation *confirmation,
                  struct strvec *saved, struct error *error) {
    // A search of flags alone has said nothing against an earlier result for the kernels.
    if (!confirmation->gain && !(tuner->options->searches & SEARCH_KERNELS)) return true;
    if (tuner->flags.count && !survey_finish(tuner, error)) return false;
    VEC_EACH (source, &tuner->sources) {
        const char *path = source->file->lock_path;
        struct lock changes = changes_for(tuner, source, confirmation);
        bool stores =
            changes.results.items[0].kernels.count || changes.results.items[0].flags.count;
        if ((stores || file_exists(path)) && !lock_update(tuner->arena, path, &changes, error))
            return false;
        if (stores && !strvec_contains(saved, path)) strvec_push(tuner->arena, saved, path);
    }
    return true;
}
