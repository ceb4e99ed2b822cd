#include "tune/replay.h"

#include "tune/budget.h"
#include "tune/candidates.h"
#include "tune/runner.h"
#include "tune/score.h"

#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

// A candidate that crashes or hangs costs a restart of the program. After this many, we give up.
enum { MOST_RUNS = 12, MOST_REPEATS = 9 };

// Launches are repeated until a sample takes about this long.
static const double sample_nanoseconds = 1e6;
// A request may take this, and this many times what the baseline would need, before it has hung.
static const double least_patience = 3;
static const double slowest_candidate = 30;

struct replay {
    struct judge judge; // first, so that a judge is also its replay
    void (*visit)(struct judge *judge, void *context);
    void *context;
    struct job program;
    int listener, connection;
    uint32_t session;   // counts the stops served, so that stale handles are known
    double nanoseconds; // of the baseline at this stop
    struct map careful; // the kernels that must not be run on their own output
};

static bool await(struct replay *replay, int fd, double seconds) {
    struct tuner *tuner = replay->judge.tuner;
    for (double deadline = clock_seconds() + seconds;
         clock_seconds() < deadline && !replay->program.finished;) {
        if (pool_step(&tuner->pool, fd, deadline - clock_seconds())) return true;
        candidates_advance(tuner);
    }
    return false;
}

// On failure, `reply->bytes` says why.
static bool ask(struct replay *replay, enum message_kind kind, const void *bytes, size_t size,
                double patience, struct message *reply) {
    static char crashed[] = "it crashed the program";
    static char hung[] = "it hung";
    double started = clock_seconds();
    if (!message_send(replay->connection, kind, bytes, size) ||
        !await(replay, replay->connection, patience) ||
        !message_receive(replay->judge.tuner->arena, replay->connection, reply))
        *reply = (struct message){MESSAGE_BROKEN, 0,
                                  clock_seconds() - started < patience ? crashed : hung};
    replay->judge.lost |= reply->kind == MESSAGE_BROKEN;
    return reply->kind == MESSAGE_REPLY;
}

static double patience_for(const struct replay *replay, size_t launches) {
    return least_patience + slowest_candidate * (double)launches * replay->nanoseconds * 1e-9;
}

static uint32_t repeats_for(const struct replay *replay) {
    return (uint32_t)MIN(sample_nanoseconds / MAX(replay->nanoseconds, 1), MOST_REPEATS - 1) | 1;
}

// Loads the code into this session, which also checks it.
static bool load(struct replay *replay, struct code *code, double *nanoseconds) {
    struct measurement *measurement = &code->at[replay->judge.stop];
    struct message reply;
    struct span request = code->recast.length
                              ? (struct span){code->recast.text, code->recast.length}
                              : span_of(code->cubin);
    if (!ask(replay, MESSAGE_CHECK, request.text, request.length, patience_for(replay, 1),
             &reply)) {
        code->failure = reply.bytes;
        return false;
    }
    const struct checked *checked = (const void *)reply.bytes;
    difference_merge(&measurement->difference, checked->difference);
    measurement->checked = true;
    measurement->handle = checked->handle;
    measurement->session = replay->session;
    *nanoseconds = checked->nanoseconds;
    return true;
}

static bool time_entrants(struct judge *judge, const struct entrant *entrants, size_t count,
                          double *times) {
    struct replay *replay = (struct replay *)judge;
    uint32_t request[count + 1];
    request[0] = repeats_for(replay);
    for (size_t i = 0; i < count; i++) {
        struct code *code = ((struct candidate *)entrants[i].item)->code;
        if (code->at[judge->stop].session != replay->session && !load(replay, code, &times[i]))
            return false;
        request[i + 1] = code->at[judge->stop].handle;
    }
    struct message reply;
    if (!ask(replay, MESSAGE_TIME, request, sizeof request,
             patience_for(replay, count * request[0]), &reply))
        return false;
    memcpy(times, reply.bytes, count * sizeof *times);
    return true;
}

static bool always_ready(struct judge *judge, struct candidate *candidate) {
    return judge && candidate;
}

static void check(struct judge *judge, struct candidate *candidate) {
    struct replay *replay = (struct replay *)judge;
    struct measurement *measurement = &candidate->code->at[judge->stop];
    double nanoseconds = 0;
    if (!load(replay, candidate->code, &nanoseconds)) return;
    // A short kernel's first launch finds the caches cold.
    if (repeats_for(replay) > 1 && judge->kernel->plan.stops.items[judge->stop].weight > 0 &&
        !time_entrants(judge, &(struct entrant){candidate, NULL}, 1, &nanoseconds))
        candidate->code->failure = "it failed when launched again";
    else
        VEC_PUSH(judge->tuner->arena, &measurement->samples, nanoseconds);
}

static void keep_precision(struct kernel *kernel, const char *why) {
    kernel->barred_topics |= TOPICS_THAT_CHANGE_RESULTS;
    kernel->caution = why;
}

// Returns why the stop is of no use, or NULL.
static const char *begin(struct replay *replay) {
    struct judge *judge = &replay->judge;
    struct kernel *kernel = judge->kernel;
    struct ptx_items closure =
        ptx_closure(judge->tuner->arena, &kernel->unit->variants.baseline, kernel->item);
    // A counter that is not reset may index past its buffer.
    struct begin request = {.jittered = kernel->plan.stops.items[judge->stop].jittered};
    request.may_repeat = !request.jittered && !ptx_uses(&closure, "atom") &&
                         !map_get_text(&replay->careful, kernel->name);
    struct message reply;
    if (!ask(replay, MESSAGE_BEGIN, &request, sizeof request, runner_patience(judge->tuner),
             &reply)) {
        map_put_text(judge->tuner->arena, &replay->careful, kernel->name, kernel);
        return judge->lost && request.may_repeat ? NULL : reply.bytes;
    }
    const struct begun *begun = (const void *)reply.bytes;
    replay->nanoseconds = begun->nanoseconds;
    kernel->unstable |= begun->self.deviation != DEVIATION_NONE;
    if (begun->self.deviation > DEVIATION_TOLERATED)
        keep_precision(kernel, "its results differ between runs of the baseline");
    else if (!begun->wrote && judge->stop == 0)
        keep_precision(kernel, "its replay changed no memory");
    struct candidate *baseline = candidates_await_baseline(judge->tuner, kernel);
    if (!baseline->code) return baseline->failure;
    check(judge, baseline);
    const char *failure = baseline->code->failure;
    struct measurement *measurement = &baseline->code->at[judge->stop];
    if (!failure && measurement->difference.deviation > DEVIATION_TOLERATED)
        failure = "a copy of it does not give the program's results";
    baseline->code->failure = NULL;
    if (failure) *measurement = (struct measurement){0};
    return failure;
}

static void abandon(struct kernel *kernel, size_t stop, const char *why) {
    if (stop == 0)
        kernel->obstacle = why;
    else
        kernel->stops[stop] = STOP_ABANDONED;
}

// With nothing to gain, other launches are not worth reaching.
static void skip_if_hopeless(struct tuner *tuner, struct kernel *kernel) {
    struct candidates best = score_best(tuner->arena, kernel, (struct demand){.proven = true}, 1);
    for (size_t stop = 1;
         !(best.count && score_is_gain(best.items[0])) && stop < kernel->plan.stops.count; stop++) {
        if (!kernel->plan.stops.items[stop].jittered) kernel->stops[stop] = STOP_ABANDONED;
    }
}

static void serve(struct replay *replay) {
    struct judge *judge = &replay->judge;
    struct message arrival;
    if (!await(replay, replay->connection, least_patience) ||
        !message_receive(judge->tuner->arena, replay->connection, &arrival))
        return;
    uint32_t id = ((const struct stop *)(const void *)arrival.bytes)->id;
    judge->kernel = judge->tuner->kernels.items[id / MOST_STOPS];
    judge->stop = id % MOST_STOPS;
    replay->session++;
    // Finalists come from the first stop. One that the program reaches earlier waits for the next
    // run.
    if (judge->kernel->stops[judge->stop] != STOP_PENDING ||
        (judge->stop > 0 && judge->kernel->stops[0] != STOP_SERVED))
        return;
    const char *why = begin(replay);
    if (why)
        abandon(judge->kernel, judge->stop, why);
    else if (!judge->lost)
        replay->visit(judge, replay->context);
    if (judge->stop == 0 && judge->kernel->stops[0] == STOP_SERVED)
        skip_if_hopeless(judge->tuner, judge->kernel);
}

static bool is_pending(const struct kernel *kernel, size_t stop) {
    return kernel->hot && !kernel->obstacle && stop < kernel->plan.stops.count &&
           kernel->stops[stop] == STOP_PENDING;
}

static size_t count_pending(const struct tuner *tuner) {
    size_t count = 0;
    VEC_EACH (kernel, &tuner->kernels) {
        for (size_t stop = 0; stop < MOST_STOPS; stop++) count += is_pending(*kernel, stop);
    }
    return count;
}

// Serves one command until it ends, is lost, or has passed all the stops that it was given.
static void serve_command(struct replay *replay, const struct command *command, size_t *expected) {
    struct tuner *tuner = replay->judge.tuner;
    replay->program = (struct job){.command = *command};
    pool_start(&tuner->pool, &replay->program);
    while (*expected > 0 && count_pending(tuner) > 0 && !replay->judge.lost) {
        double started = clock_seconds();
        tuner_report(tuner, "running to the next kernel", tuner->search_seconds);
        bool arrived = await(replay, replay->listener, runner_patience(tuner));
        tuner->program_seconds += clock_seconds() - started;
        replay->connection = arrived ? accept4(replay->listener, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (replay->connection < 0) break;
        serve(replay);
        --*expected;
        // The program must not run on from a stop that it will not survive.
        if (!*expected || replay->judge.lost) pool_cancel(&tuner->pool, &replay->program);
        close(replay->connection);
    }
    pool_cancel(&tuner->pool, &replay->program);
}

static bool run_once(struct replay *replay, struct error *error) {
    struct tuner *tuner = replay->judge.tuner;
    const char *directory = NULL;
    if (!tuner_activate(tuner, &tuner->baseline, error) ||
        !runner_write_instructions(tuner, RUN_REPLAY, &directory, error))
        return false;
    replay->listener = run_socket(directory, true);
    if (replay->listener < 0) return error_errno(error, "cannot make a socket in %s", directory);
    replay->judge.lost = false;
    size_t expected = count_pending(tuner);
    VEC_EACH (command, &tuner->baseline.commands) {
        struct command loaded = runner_command(tuner, command, directory);
        if (expected > 0 && !replay->judge.lost) serve_command(replay, &loaded, &expected);
    }
    close(replay->listener);
    return true;
}

bool replay_visit(struct tuner *tuner, void (*visit)(struct judge *judge, void *context),
                  void *context, struct error *error) {
    struct replay replay = {
        .judge = {.tuner = tuner, .ready = always_ready, .check = check, .time = time_entrants},
        .visit = visit,
        .context = context};
    size_t pending = count_pending(tuner);
    for (size_t runs = 0; pending > 0 && runs < MOST_RUNS; runs++) {
        if (!run_once(&replay, error)) return false;
        size_t left = count_pending(tuner);
        if (left == pending && !replay.judge.lost) break;
        pending = left;
    }
    VEC_EACH (kernel, &tuner->kernels) {
        for (size_t stop = MOST_STOPS; stop-- > 0;) {
            if (is_pending(*kernel, stop))
                abandon(*kernel, stop,
                        replay.judge.lost ? "its candidates kept crashing the program"
                                          : "the program does not repeat its launches");
        }
    }
    return true;
}

static void search(struct judge *judge, void *unused) {
    (void)unused;
    budget_spend(judge);
}

bool replay_search(struct tuner *tuner, struct error *error) {
    return replay_visit(tuner, search, NULL, error);
}
