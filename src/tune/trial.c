#include "tune/trial.h"

#include "code/fingerprint.h"
#include "tune/score.h"
#include "wrap/staged.h"

void trial_add(struct tuner *tuner, struct lock *lock, const struct unit *unit,
               const struct candidates *candidates) {
    struct arena *arena = tuner->arena;
    const char *arch = unit->variants.ptxas->arch;
    struct lock_result result = {.file = unit->source->lock_name,
                                 .gpu = tuner->card->name,
                                 .toolkit = unit->plan->toolkit.version,
                                 .speedup = 1,
                                 .arch = arena_copy(arena, arch, strspn(arch, "sm_0123456789")),
                                 .code = fingerprint_module(arena, &unit->variants.baseline)};
    for (size_t i = 0; i < candidates->count && !tuner->options->placebo; i++) {
        const struct candidate *candidate = candidates->items[i];
        const struct recipe *recipe = &candidate->rewrite.recipe;
        if (recipe_topics(recipe) & 1U << TOPIC_PRECISION ||
            score_difference(candidate).deviation != DEVIATION_NONE)
            result.tolerance = tuner->options->tolerance_text;
        VEC_PUSH(arena, &result.kernels,
                 (struct lock_kernel){candidate->kernel->name, candidate->kernel->fingerprint,
                                      recipe_format(arena, recipe), candidate->fingerprint,
                                      fmax(score_speedup(candidate), 0.01)});
    }
    VEC_PUSH(arena, &lock->results, result);
}

void trial_add_chosen(struct tuner *tuner, struct lock *lock, const struct unit *unit) {
    struct candidates chosen = {0};
    VEC_EACH (kernel, &unit->kernels) {
        if ((*kernel)->chosen) VEC_PUSH(tuner->arena, &chosen, (*kernel)->chosen);
        if ((*kernel)->fallback) VEC_PUSH(tuner->arena, &chosen, (*kernel)->fallback);
    }
    trial_add(tuner, lock, unit, &chosen);
}

bool trial_start_build(struct tuner *tuner, const struct lock *lock, struct build *build,
                       struct error *error) {
    const char *path = tuner_path(tuner, "trial", ".lock");
    if (!lock_update(tuner->arena, path, lock, error)) return false;
    tuner->subject->start_build(tuner, path, build);
    return true;
}

bool trial_built(const struct build *build, struct error *error) {
    if (!job_succeeded(&build->job)) return job_error(&build->job, "the tuned build", error);
    return !strstr(build->job.output.text, STAGED_RETUNE_ADVICE) ||
           error_set(error, "the source does not compile to the same PTX twice");
}
