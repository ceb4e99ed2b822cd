// force RECIPE WORDS...: stores RECIPE as the result of every kernel, with no timing, so that tests
// can build rewritten code whether or not it is faster. Prints each kernel that the recipe does not
// suit.
#include "base/janitor.h"
#include "tune/candidates.h"
#include "tune/program.h"
#include "tune/trial.h"

#include <stdio.h>

static bool force_unit(struct tuner *tuner, const struct unit *unit, const struct recipe *recipe,
                       struct error *error) {
    struct candidates built = {0};
    struct lock lock = {0};
    VEC_EACH (kernel, &unit->kernels) {
        candidates_propose(tuner, *kernel, &(struct recipe){0});
        candidates_propose(tuner, *kernel, recipe);
    }
    for (candidates_advance(tuner); tuner->unbuilt.count; candidates_advance(tuner))
        pool_step(&tuner->pool, -1, 1);
    VEC_EACH (kernel, &unit->kernels) {
        struct candidate *candidate = candidates_propose(tuner, *kernel, recipe);
        if (candidate->topics != recipe_topics(recipe))
            printf("%s: it would round differently\n", kernel_title(tuner->arena, *kernel));
        else if (candidate->code)
            VEC_PUSH(tuner->arena, &built, candidate);
        else
            printf("%s: %s\n", kernel_title(tuner->arena, *kernel), candidate->failure);
    }
    trial_add(tuner, &lock, unit, &built);
    return lock_update(tuner->arena, unit->source->lock_path, &lock, error);
}

int main(int argc, char **argv) {
    static struct arena arena;
    struct strvec words = {0};
    struct tune_options options;
    struct recipe recipe;
    struct error error = {0};
    struct tuner tuner = {.arena = &arena,
                          .options = &options,
                          .pool = {.arena = &arena, .width = process_cpu_count()}};
    for (int i = 2; i < argc; i++) strvec_push(&arena, &words, argv[i]);
    bool ok = argc > 2 && recipe_parse(&arena, argv[1], &recipe, &error) &&
              tune_options_parse(&arena, &words, &options, &error) &&
              janitor_start(&tuner.scratch, &error) && program_subject.prepare(&tuner, &error);
    for (size_t i = 0; ok && i < tuner.units.count; i++)
        ok = force_unit(&tuner, tuner.units.items[i], &recipe, &error);
    if (!ok) fprintf(stderr, "force: %s\n", error.message);
    return !ok;
}
