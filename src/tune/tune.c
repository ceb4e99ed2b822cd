#include "tune/tune.h"

#include "base/file.h"
#include "base/janitor.h"
#include "tune/budget.h"
#include "tune/program.h"
#include "tune/project/project.h"
#include "tune/replay.h"
#include "tune/runner.h"
#include "tune/search.h"
#include "tune/space.h"
#include "tune/summary.h"
#include "tune/trial.h"
#include "tune/whole.h"

enum { MOST_HOT_KERNELS = 24, MOST_PREFETCHED_UNITS = 2 };

static const double least_hot_share = 0.005;

// While the program is being recorded, the processors are idle.
static void prefetch(struct tuner *tuner) {
    for (size_t i = 0; tuner->units.count <= MOST_PREFETCHED_UNITS && i < tuner->units.count; i++)
        search_prefetch(tuner, tuner->units.items[i]);
}

// The replay library knows kernels by name, and takes the last of each. Where all files agree on
// its code, as with a template, that one is searched for them all.
static void join_namesakes(struct tuner *tuner) {
    struct map last = {0};
    VEC_EACH (kernel, &tuner->kernels) map_put_text(tuner->arena, &last, (*kernel)->name, *kernel);
    VEC_EACH (kernel, &tuner->kernels) {
        struct kernel *leader = map_get_text(&last, (*kernel)->name);
        if (leader == *kernel) continue;
        (*kernel)->leader = leader;
        (*kernel)->share = 0;
        // ptxas options would reach the rest of each file.
        leader->closed_topics |=
            (*kernel)->closed_topics | 1U << TOPIC_PTXAS_LEVEL | 1U << TOPIC_REGISTER_USAGE;
    }
}

static bool is_ambiguous(const struct tuner *tuner, const struct kernel *kernel) {
    VEC_EACH (other, &tuner->kernels) {
        if ((*other)->leader == kernel && !text_equal((*other)->fingerprint, kernel->fingerprint))
            return true;
    }
    return false;
}

static size_t busier_kernels(const struct tuner *tuner, size_t index) {
    double share = tuner->kernels.items[index]->share;
    size_t count = 0;
    for (size_t i = 0; i < tuner->kernels.count; i++)
        count += tuner->kernels.items[i]->share > share ||
                 (tuner->kernels.items[i]->share == share && i < index);
    return count;
}

static void plan_kernel(struct tuner *tuner, size_t index, const struct shapes *shapes) {
    struct kernel *kernel = tuner->kernels.items[index];
    const char *blind = tuner->baselines.items[0]->blind;
    VEC_EACH (shape, shapes) kernel->cooperative |= shape->time.cooperative;
    kernel->hot = !kernel->leader && (blind || kernel->share >= least_hot_share) &&
                  busier_kernels(tuner, index) < MOST_HOT_KERNELS;
    if (kernel->hot && is_ambiguous(tuner, kernel)) {
        tuner_note(tuner, "%s was left alone: several files have different kernels of that name",
                   kernel_title(tuner->arena, kernel));
        kernel->hot = false;
    }
    if (!kernel->hot) return;
    kernel->plan = shapes_plan(tuner->arena, &kernel->usage, shapes);
    if (blind)
        kernel->obstacle =
            arena_printf(tuner->arena, "CUPTI could not watch the program (%s)", blind);
    if (!kernel->obstacle && !kernel->plan.stops.count) kernel->obstacle = "it runs only in graphs";
    search_propose_singles(tuner, kernel);
}

static bool record(struct tuner *tuner, struct error *error) {
    struct shapes *shapes = ARENA_NEW(tuner->arena, struct shapes, tuner->kernels.count);
    tuner_report(tuner, "recording the baseline", -1);
    if (!runner_run_baseline(tuner, (struct run_request){.shapes = shapes, .meanwhile = prefetch},
                             error))
        return false;
    const struct run *run = tuner->baselines.items[0];
    if (!run->blind && run->kernel_seconds == 0) {
        error_format(error, "the program launched no kernel%s, so there is nothing to time",
                     run->started_cuda ? "" : " and never started CUDA");
        return error_hint(error, "if it needs arguments to do its work, give them after --");
    }
    VEC_EACH (kernel, &tuner->kernels)
        (*kernel)->share = run->blind
                               ? 1 / (double)tuner->kernels.count
                               : run_kernel_seconds(run, (*kernel)->name) / run->kernel_seconds;
    join_namesakes(tuner);
    bool any = false;
    for (size_t i = 0; i < tuner->kernels.count; i++) {
        plan_kernel(tuner, i, &shapes[i]);
        any |= tuner->kernels.items[i]->hot;
    }
    if (!any)
        tuner_note(tuner, "The program spends its kernel time in code that is not compiled here");
    return true;
}

// With no gain this removes the earlier result, which the new measurements have not borne out.
static bool save(struct tuner *tuner, const struct confirmation *confirmation,
                 struct tune_result *result, struct error *error) {
    VEC_EACH (unit, &tuner->units) {
        const char *path = (*unit)->source->lock_path;
        struct lock changes = {0};
        trial_add_chosen(tuner, &changes, *unit);
        changes.results.items[0].speedup = confirmation->speedup.estimate;
        bool stores = changes.results.items[0].kernels.count > 0;
        if ((stores || file_exists(path)) && !lock_update(tuner->arena, path, &changes, error))
            return false;
        if (stores && !strvec_contains(&result->saved, path))
            strvec_push(tuner->arena, &result->saved, path);
    }
    return true;
}

// A lock file that cannot be read should stop us before the search, not after it.
static bool check_locks(struct tuner *tuner, struct error *error) {
    VEC_EACH (unit, &tuner->units) {
        struct arena scratch = {0};
        struct lock lock;
        bool ok = lock_read(&scratch, (*unit)->source->lock_path, &lock, error);
        arena_release(&scratch);
        if (!ok) return false;
    }
    return true;
}

bool tune(struct arena *arena, const struct tune_options *options,
          void (*on_progress)(const struct progress *), struct tune_result *result,
          struct error *error) {
    struct tuner *tuner = ARENA_NEW(arena, struct tuner, 1);
    *tuner = (struct tuner){.arena = arena,
                            .options = options,
                            .on_progress = on_progress,
                            .subject = options->build || options->apps.count ? &project_subject
                                                                             : &program_subject,
                            .pool = {.arena = arena, .width = (size_t)options->jobs},
                            .started = clock_seconds()};
    *result = (struct tune_result){0};
    bool saves = !options->no_save && !options->placebo;
    if (!janitor_start(&tuner->scratch, error) || !tuner->subject->prepare(tuner, error))
        return false;
    tuner->build_seconds = clock_seconds() - tuner->started;
    if (!space_check(arena, &tuner->plan->profile, error) ||
        (saves && !check_locks(tuner, error)) || !record(tuner, error))
        return false;
    budget_set(tuner);
    if (!replay_search(tuner, error) || !whole_search(tuner, error)) return false;
    VEC_EACH (unit, &tuner->units) variants_cancel(&(*unit)->variants);
    struct confirmation confirmation;
    if (!confirm_choice(tuner, &confirmation, error) ||
        (saves && !save(tuner, &confirmation, result, error)) ||
        (tuner->subject->finish && !tuner->subject->finish(tuner, error)))
        return false;
    summary_fill(tuner, &confirmation, result);
    return true;
}
