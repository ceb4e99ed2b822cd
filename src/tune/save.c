#include "tune/save.h"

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

static bool find_earlier(struct tuner *tuner, const char *path, const struct lock_result *result,
                         const struct lock_result **earlier, struct error *error) {
    struct lock lock;
    *earlier = NULL;
    if (!lock_read_for(tuner->arena, path, result->file, &lock, error)) return false;
    VEC_EACH (stored, &lock.results) {
        if (text_equal(stored->gpu, result->gpu) && text_equal(stored->toolkit, result->toolkit))
            *earlier = stored;
    }
    return true;
}

// A short budget, a busy card or other input can hide a gain that was confirmed before. That result
// stays if it is for the same code and needs no leave that this tuning lacks.
static bool still_stands(const struct tuner *tuner, const struct lock_result *earlier,
                         const struct lock_result *result) {
    bool stands =
        text_equal(earlier->code, result->code) && !earlier->flags.count &&
        (!earlier->tolerance || text_equal(earlier->tolerance, tuner->options->tolerance_text));
    VEC_EACH (kernel, &earlier->kernels) {
        struct recipe recipe;
        struct error ignored;
        stands &= recipe_parse(tuner->arena, kernel->settings, &recipe, &ignored) &&
                  (tuner->options->assume_restrict || !recipe.values[KNOB_RESTRICT]);
    }
    return stands;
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
        const struct lock_result *earlier = NULL;
        if (!find_earlier(tuner, path, changes.results.items, &earlier, error)) return false;
        bool keeps = earlier && !stores && still_stands(tuner, earlier, changes.results.items);
        if (earlier)
            tuner_note(tuner, "The earlier result for %s (%.2f times) was %s", source->file->name,
                       earlier->speedup,
                       keeps    ? "kept"
                       : stores ? "replaced"
                                : "removed");
        if ((stores || (earlier && !keeps)) && !lock_update(tuner->arena, path, &changes, error))
            return false;
        if (stores && !strvec_contains(saved, path)) strvec_push(tuner->arena, saved, path);
    }
    return true;
}
