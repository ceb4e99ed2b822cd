#include "tune/bare/recast.h"

#include "tune/bare/bare.h"
#include "tune/bare/batch.h"
#include "tune/candidates.h"
#include "tune/replay.h"

enum { ROUNDS = 9, WAVE_PER_JOB = 3 };

static const struct bare_launch *launch_of(const struct tuner *tuner) {
    return ((const struct bare *)tuner->state)->launches.items;
}

static void built(struct tuner *tuner, struct configuration *configuration, const char *symbol) {
    struct kernel_call call;
    struct error error;
    configuration->candidate.state = CANDIDATE_BUILT;
    if (!bare_resolve(tuner, launch_of(tuner), &configuration->build.flags, &call, &error)) {
        configuration->code.failure = arena_strdup(tuner->arena, error.message);
        return;
    }
    struct recast recast = {.dimensions = call.dimensions, .shared_bytes = call.shared_bytes};
    for (size_t i = 0; i < call.arguments.count; i++) {
        const struct call_argument *argument = &call.arguments.items[i];
        recast.replaced[i] = !argument->buffer;
        if (!argument->buffer)
            recast.values[i] = number_bits(argument->value, argument->value.type);
    }
    struct strbuf *request = &configuration->code.recast;
    *request = strbuf_new(tuner->arena);
    strbuf_add_bytes(request, configuration->code.cubin, strlen(configuration->code.cubin) + 1);
    strbuf_add_bytes(request, &recast, sizeof recast);
    strbuf_add(request, symbol);
}

static void start(struct sweep *sweep, struct configuration **configurations, size_t count) {
    batches_start(sweep->context, configurations, count);
}

// A replay gives a candidate the baseline's variables, whose size or content may depend on a macro.
static const char *obstacle_to(const struct tuner *tuner) {
    const struct kernel *kernel = launch_of(tuner)->kernel;
    if (tuner->options->launches.count > 1) return "there are several launches";
    VEC_EACH (item, &kernel->unit->variants.baseline.items) {
        if (item->kind == PTX_VARIABLE && !ptx_is_private_constant(item) &&
            !ptx_head_has(item, ".shared"))
            return "the file has __device__ or __constant__ variables";
    }
    return kernel->obstacle;
}

static void give_way(struct sweep *sweep, const char *why) {
    tuner_note(sweep->tuner, "The macros were timed in whole builds, since %s", why);
    sweep->tuner->proposed -= sweep->tried.count - sweep->settled;
    *sweep = (struct sweep){.tuner = sweep->tuner,
                            .title = sweep->title,
                            .grid = sweep->grid,
                            .deadline = sweep->deadline};
}

void recast_begin(struct sweep *sweep) {
    struct tuner *tuner = sweep->tuner;
    const char *obstacle = obstacle_to(tuner);
    if (!obstacle) sweep->context = batches_new(tuner, launch_of(tuner)->model.kernel, built);
    if (!sweep->context) {
        give_way(sweep, obstacle ? obstacle : "nvcc's stages are of an unknown form");
        return;
    }
    sweep->start = start;
    sweep->rounds = ROUNDS;
    sweep->wave =
        sweep->grid->points.count <= SMALL_SPACE ? SMALL_SPACE : WAVE_PER_JOB * tuner->pool.width;
    sweep_feed(sweep);
    candidates_propose(tuner, launch_of(tuner)->kernel, &(struct recipe){0});
}

static void visit(struct judge *judge, void *context) {
    struct sweep *sweep = context;
    if (judge->kernel->caution) {
        tuner_note(judge->tuner,
                   "No macros were tried, since the kernel's results cannot be checked: %s%s",
                   judge->kernel->caution,
                   judge->kernel->unstable ? "; a --tolerance may cover that" : "");
    } else {
        sweep->baseline = judge->kernel->candidates.items[0];
        sweep_run(sweep, judge);
    }
    if (!judge->lost) judge->kernel->stops[0] = STOP_SERVED;
}

// Leaves the kernel as it was, for the search of its own settings. Its baseline's times stay with
// the sweep.
static void release(struct sweep *sweep, struct kernel *kernel) {
    struct code *code = kernel->candidates.items[0]->code;
    if (sweep->baseline) {
        sweep->baseline = &configuration_new(sweep->tuner->arena, (struct strvec){0})->candidate;
        *sweep->baseline->code = *code;
        kernel->obstacle = NULL;
    }
    if (code) code->at[0] = (struct measurement){0};
    kernel->stops[0] = STOP_PENDING;
    kernel->hot = false;
}

bool recast_sweep(struct sweep *sweep, const struct shapes *shapes, struct error *error) {
    struct tuner *tuner = sweep->tuner;
    struct kernel *kernel = launch_of(tuner)->kernel;
    size_t index = 0;
    while (tuner->kernels.items[index] != kernel) index++;
    kernel->plan = shapes_plan(tuner->arena, &kernel->usage, &shapes[index]);
    kernel->hot = kernel->plan.stops.count > 0;
    kernel->plan.stops.count = kernel->hot;
    bool ok = true;
    // Each configuration that crashes costs a restart, however many there are.
    for (size_t before = SIZE_MAX;
         ok && kernel->hot && kernel->stops[0] != STOP_SERVED && before != sweep->settled;) {
        before = sweep->settled;
        kernel->obstacle = NULL;
        ok = replay_visit(tuner, visit, sweep, error);
    }
    batches_cancel(sweep->context);
    if (!sweep->baseline && !kernel->caution)
        give_way(sweep, kernel->obstacle ? kernel->obstacle : "CUPTI could not watch the launch");
    release(sweep, kernel);
    return ok;
}
