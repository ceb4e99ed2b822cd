#include "tune/sweep/flags.h"

#include "code/fingerprint.h"
#include "config/name.h"
#include "tune/bare/bare.h"
#include "tune/bare/recast.h"
#include "tune/crew.h"
#include "tune/history.h"
#include "tune/runner.h"
#include "tune/sweep/builds.h"
#include "tune/sweep/survey.h"

// Each row is an axis, whose first value adds nothing.
static const struct host_axis {
    const char *values;
    unsigned family;
    bool needs_native;
} host_axes[] = {
    {"-Xcompiler=-O2 -Xcompiler=-Os", FAMILY_HOST_OPTIMISATION, false},
    {"-Xcompiler=-funroll-loops", 0, false},
#ifdef __x86_64__
    {"-Xcompiler=-march=x86-64-v3 -Xcompiler=-march=native,-mprefer-vector-width=512",
     FAMILY_HOST_CPU, true},
#endif
};

// Starting CUDA and watching the program take up to about this long.
static const double start_up_seconds = 1.5;
// Building the winner and confirming it, in runs of the baseline.
enum { CONFIRMING_RUNS = 5 };

bool flags_read_params(struct tuner *tuner, struct error *error) {
    const struct tune_options *options = tuner->options;
    struct grid *grid = ARENA_NEW(tuner->arena, struct grid, 1);
    tuner->grid = grid;
    VEC_EACH (text, &options->params) {
        if (!grid_add_param(tuner->arena, grid, *text, error)) return false;
    }
    if (!options->params.count && (options->conditions.count || options->searches == SEARCH_MACROS))
        return error_set(error, "there are no macros to search; name them with --param NAME=a,b,c");
    return grid_fill(tuner->arena, grid, &options->conditions, error);
}

static bool searches_macros(const struct tuner *tuner) {
    return tuner->grid->axes.count && tuner->options->searches & SEARCH_MACROS;
}

bool flags_are_searched(const struct tuner *tuner) {
    return searches_macros(tuner) || tuner->options->searches & SEARCH_HOST;
}

// A macro that the command or a setting defines would beat the tuned one.
static bool check_not_defined(struct tuner *tuner, const struct source *source,
                              struct error *error) {
    VEC_EACH (arg, &source->plan->args.list) {
        struct strvec items =
            nvcc_arg_is(arg, "-D") ? nvcc_list_items(tuner->arena, arg->value) : (struct strvec){0};
        VEC_EACH (item, &items) {
            VEC_EACH (axis, &tuner->grid->axes) {
                const char *rest = text_after(*item, axis->name);
                if (!rest || (*rest && *rest != '=') || bare_supplies(tuner, axis->name)) continue;
                error_format(error, "%s is compiled with -D%s, which would beat any tuned value",
                             source->file->name, *item);
                return error_hint(error, "give %s its default in the source, under #ifndef",
                                  axis->name);
            }
        }
    }
    return true;
}

// With a --budget, the searches that are still to come share what is left of it.
static double deadline_for(const struct tuner *tuner, unsigned to_come) {
    const struct tune_options *options = tuner->options;
    if (options->budget == 0) return 0;
    double run = tuner->baselines.count ? tuner->baselines.items[0]->wall_seconds : 0;
    double left = tuner->started + options->budget - clock_seconds() - tuner->build_seconds -
                  CONFIRMING_RUNS * run;
    return clock_seconds() +
           fmax(left, options->budget / 10) / (1 + __builtin_popcount(options->searches & to_come));
}

// All that a configuration's time depends on, apart from its own macros.
static uint64_t macros_key(struct tuner *tuner) {
    const struct tune_options *options = tuner->options;
    const struct strvec *lists[] = {&options->words, &options->arguments, &options->apps,
                                    &options->launches};
    uint64_t key = hash_text(history_key(tuner), options->build ? options->build : "");
    for (size_t i = 0; i < COUNT_OF(lists); i++) key = history_key_words(key, lists[i]);
    VEC_EACH (source, &tuner->sources) {
        struct lock_result read = {0};
        survey_add_inputs(tuner, source, &read);
        VEC_EACH (input, &read.inputs) key = hash_text(key, input->hash);
    }
    VEC_EACH (unit, &tuner->units)
        key = hash_text(key, fingerprint_module(tuner->arena, &(*unit)->variants.baseline));
    if (tuner->subject != &bare_subject) return key;
    VEC_EACH (launch, &((const struct bare *)tuner->state)->launches)
        key = hash_text(key, call_format(tuner->arena, &launch->model));
    return key;
}

static void begin_macros(struct sweep *sweep) {
    if (sweep->tuner->subject != &bare_subject) return;
    sweep->history = macros_key(sweep->tuner);
    recast_begin(sweep);
}

bool flags_begin(struct tuner *tuner, struct flag_search *search, struct error *error) {
    *search =
        (struct flag_search){.macros = {.tuner = tuner, .title = "macros", .grid = tuner->grid},
                             .host = {.tuner = tuner, .title = "host options"}};
    if (!flags_are_searched(tuner)) return true;
    VEC_EACH (source, &tuner->sources) {
        if (!check_not_defined(tuner, source, error)) return false;
    }
    survey_begin(tuner);
    search->macros.deadline = deadline_for(tuner, 0);
    if (searches_macros(tuner) && crew_size(tuner) == 1) begin_macros(&search->macros);
    return true;
}

static bool command_mentions_macros(const struct tuner *tuner, const struct plan *plan) {
    VEC_EACH (source, &tuner->sources) {
        if (source->plan == plan && survey_mentions(tuner, source)) return true;
    }
    return false;
}

// Files are rebuilt one at a time. If one lost its tuned macro and another kept it, the program
// would be wrong.
static bool place_macros(struct tuner *tuner, struct flag_search *search, struct error *error) {
    uint32_t named = 0;
    size_t users = 0;
    VEC_EACH (source, &tuner->sources) {
        named |= survey_mentions(tuner, source);
        users += survey_mentions(tuner, source) != 0;
        if (tuner->subject != &bare_subject && !(tuner->options->searches & SEARCH_HOST) &&
            !command_mentions_macros(tuner, source->plan))
            map_put_text(tuner->arena, &tuner->unflagged, source->file->path, source);
    }
    if (users > 1 || (tuner->options->build && tuner->options->words.count))
        search->unsaved = users > 1
                              ? "several files use these macros, and must always agree on them"
                              : "files that were not named may use these macros too";
    for (size_t i = 0; tuner->subject != &bare_subject && i < tuner->grid->axes.count; i++) {
        if (!(named >> i & 1))
            return error_set(error, "--param %s: no source uses that macro",
                             tuner->grid->axes.items[i].name);
    }
    return true;
}

struct macro_work {
    struct sweep *sweep;
    const struct shapes *shapes;
};

static bool sweep_share(struct tuner *tuner, void *context, struct error *error) {
    const struct macro_work *work = context;
    struct sweep *sweep = work->sweep;
    if (crew_size(tuner) > 1) {
        struct grid *share = (void *)arena_copy(tuner->arena, tuner->grid, sizeof *share);
        share->points = (__typeof__(share->points)){0};
        for (size_t i = 0; i < tuner->grid->points.count; i++) {
            if (crew_takes(tuner, i))
                VEC_PUSH(tuner->arena, &share->points, tuner->grid->points.items[i]);
        }
        if (!share->points.count) return true;
        sweep->grid = share;
        begin_macros(sweep);
    }
    if (sweep->start && !recast_sweep(sweep, work->shapes, error)) return false;
    if (sweep->start) return true;
    sweep->history = macros_key(tuner);
    return builds_sweep(sweep, error);
}

static bool search_macros(struct tuner *tuner, struct flag_search *search,
                          const struct shapes *shapes, struct error *error) {
    struct sweep *sweep = &search->macros;
    struct macro_work work = {sweep, shapes};
    if (!place_macros(tuner, search, error)) return false;
    sweep->deadline = deadline_for(tuner, SEARCH_HOST | SEARCH_KERNELS);
    if (!tuner->subject->activate) crew_run(tuner, sweep_share, &work);
    if (tuner->crew.has_run && sweep->deadline > 0)
        sweep->deadline = deadline_for(tuner, SEARCH_HOST | SEARCH_KERNELS);
    if (!sweep_share(tuner, &work, error)) return false;
    if (sweep->winner)
        tuner->flags = sweep->winner->build.flags;
    else
        search->unsaved = NULL;
    return true;
}

// The wrapper adds nothing in a family that the user's own flags or settings have decided.
static bool is_open(const struct tuner *tuner, const struct host_axis *axis) {
    VEC_EACH (source, &tuner->sources) {
        const char *mode = source->plan->settings.values[KEY_HOST].value;
        if (source->plan->fixed & axis->family ||
            !(name_equal(mode, "native") || (name_equal(mode, "safe") && !axis->needs_native)))
            return false;
    }
    return true;
}

static bool search_host(struct tuner *tuner, struct sweep *sweep, struct error *error) {
    struct grid *grid = ARENA_NEW(tuner->arena, struct grid, 1);
    for (size_t i = 0; i < COUNT_OF(host_axes); i++) {
        struct axis axis = {0};
        strvec_push(tuner->arena, &axis.values, "");
        strvec_split(tuner->arena, &axis.values, host_axes[i].values, " ");
        if (is_open(tuner, &host_axes[i])) VEC_PUSH(tuner->arena, &grid->axes, axis);
    }
    if (!grid->axes.count || tuner->subject == &bare_subject) {
        tuner_note(tuner, "No host options were tried: %s",
                   grid->axes.count ? "a bare kernel has no host code"
                                    : "the host setting decides them");
        return true;
    }
    if (!grid_fill(tuner->arena, grid, &(struct strvec){0}, error)) return false;
    // The first point adds nothing, and is the sweep's baseline.
    grid->points.items++;
    grid->points.count--;
    sweep->grid = grid;
    sweep->common = tuner->flags;
    sweep->deadline = deadline_for(tuner, SEARCH_KERNELS);
    // A printed time can be the same twice by chance, and would then be taken for a result.
    while (tuner->baselines.count < 3) {
        if (!runner_run_baseline(tuner, (struct run_request){0}, error)) return false;
    }
    runner_watch_host(tuner, true);
    if (!builds_sweep(sweep, error)) return false;
    runner_watch_host(tuner, sweep->winner != NULL);
    if (sweep->winner) tuner->flags = sweep->winner->build.flags;
    return true;
}

bool flags_search(struct tuner *tuner, struct flag_search *search, const struct shapes *shapes,
                  struct error *error) {
    if (!survey_finish(tuner, error) ||
        (searches_macros(tuner) && !search_macros(tuner, search, shapes, error)) ||
        (tuner->options->searches & SEARCH_HOST && !search_host(tuner, &search->host, error)))
        return false;
    if (tuner->flags.count) survey_add(tuner, &tuner->flags);
    return true;
}

void flags_describe(struct tuner *tuner, const struct flag_search *search,
                    struct tune_result *result) {
    const struct run *run = tuner->baselines.items[0];
    if (search->macros.baseline) sweep_describe(&search->macros, result);
    if (search->host.baseline) sweep_describe(&search->host, result);
    if (tuner->flags.count) result->flags = strvec_join(tuner->arena, &tuner->flags, " ");
    if (tuner->flags.count && search->unsaved)
        tuner_note(tuner,
                   "Nothing was saved, since %s. Put \"flags = %s\" in .nvcctune, and tune again "
                   "without --param",
                   search->unsaved, result->flags);
    if (!(tuner->options->searches & SEARCH_HOST) && tuner->subject != &bare_subject &&
        !run->blind && run->wall_seconds - start_up_seconds > 2 * run->kernel_seconds + 1)
        tuner_note(tuner, "Most of the program's time is not in kernels; --search host tries the "
                          "host compiler's options");
}
