#include "replay/library/session.h"

#include "replay/library/activity.h"
#include "replay/library/snapshot.h"
#include "replay/library/thread.h"

#include <stdlib.h>
#include <unistd.h>

// Pinned memory is slow to copy, so a large block counts only once a kernel has been given it.
enum { SMALL_PINNED_BLOCK = 1 << 20 };
enum { MOST_FLUSHES = 200 };

// Kernels shorter than this are sensitive to what a restore leaves in the cache.
static const double short_kernel_nanoseconds = 2e6;
// On its own output a kernel must take at least this share of its time, or it has found less to do.
static const double same_work_share = 0.7;

// A variable of the program's module, and its copy in a candidate's.
struct variable_pair {
    CUdeviceptr original, copy;
    size_t size;
    bool is_constant;
};

struct candidate {
    CUmodule module;
    CUfunction function;
    VEC(struct variable_pair) variables;
    bool strays;                 // it changes memory that the baseline leaves alone
    const struct recast *recast; // NULL if it is launched as the program's is
    void **arguments;            // with a recast
};

struct session {
    struct arena arena;
    const struct instructions *instructions;
    const struct allocations *allocations;
    const struct launch *launch;
    struct stop stop;
    struct candidate own; // the program's
    CUlaunchConfig config;
    struct snapshot snapshot;
    bool saved;
    bool repeatable; // running it again on its own output does the same work and gives the same
                     // result
    VEC(struct candidate) candidates;
    VEC(uint32_t) launched; // the correlation numbers of launches not yet timed
};

static bool find_own_function(struct session *session, struct error *error) {
    struct candidate *own = &session->own;
    own->function = session->launch->function;
    return driver.cuFuncGetModule(&own->module, own->function) == CUDA_SUCCESS ||
           (CUDA(error, cuKernelGetFunction, &own->function, (CUkernel)session->launch->function) &&
            CUDA(error, cuFuncGetModule, &own->module, own->function));
}

// The other attributes tie a launch to other work.
static bool shapes_launch(CUlaunchAttributeID id) {
#if CUDA_VERSION >= 12080
    if (id == CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION ||
        id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return true;
#endif
    return id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
           id == CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE ||
           id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
}

static void configure_launch(struct session *session) {
    const struct launch *launch = session->launch;
    const struct dimensions *size = &launch->dimensions;
    CUlaunchAttribute *kept =
        ARENA_NEW(&session->arena, CUlaunchAttribute, launch->attribute_count + 1);
    unsigned count = 0;
    for (unsigned i = 0; i < launch->attribute_count; i++) {
        if (shapes_launch(launch->attributes[i].id)) kept[count++] = launch->attributes[i];
    }
    if (launch->cooperative)
        kept[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    session->config = (CUlaunchConfig){.sharedMemBytes = launch->shared_bytes,
                                       .hStream = session->snapshot.stream,
                                       .attrs = kept,
                                       .numAttrs = count};
    DIMENSIONS_INTO(session->config, *size);
}

// Where a kernel finds memory that the replay should cover; 0 for other memory. Under WSL,
// registered host memory has another address on the card.
static CUdeviceptr replayed_address(const struct allocation *allocation, CUcontext context) {
    CUdeviceptr address = 0;
    if (allocation->kind != MEMORY_PINNED)
        return allocation->context == context ? allocation->address : 0;
    if (allocation->given || allocation->size <= SMALL_PINNED_BLOCK)
        driver.cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                     allocation->address);
    return address;
}

static void list_regions(struct session *session) {
    struct arena *arena = &session->arena;
    VEC_EACH (allocation, session->allocations) {
        CUdeviceptr address = replayed_address(allocation, session->launch->context);
        if (address)
            VEC_PUSH(arena, &session->snapshot.regions,
                     (struct region){.live = address,
                                     .size = allocation->size,
                                     .element = allocation->element});
    }
    VEC_EACH (variable, &session->launch->kernel->variables) {
        CUdeviceptr address = 0;
        size_t size = 0;
        if (!variable->is_constant && driver.cuModuleGetGlobal(&address, &size, session->own.module,
                                                               variable->name) == CUDA_SUCCESS)
            VEC_PUSH(arena, &session->snapshot.regions,
                     (struct region){.live = address, .size = size});
    }
}

static bool launch_once(struct session *session, const struct candidate *candidate,
                        struct error *error) {
    CUlaunchConfig config = session->config;
    if (candidate->recast) {
        DIMENSIONS_INTO(config, candidate->recast->dimensions);
        config.sharedMemBytes = candidate->recast->shared_bytes;
    }
    if (!CUDA(error, cuLaunchKernelEx, &config, candidate->function,
              candidate->recast ? candidate->arguments : session->launch->arguments,
              session->launch->extra))
        return false;
    VEC_PUSH(&session->arena, &session->launched, thread_correlation);
    session->snapshot.strayed |= candidate->strays;
    return true;
}

// One launch from the saved memory. The candidate's own variables are filled before and read back
// after.
static bool launch_afresh(struct session *session, const struct candidate *candidate,
                          struct error *error) {
    CUstream stream = session->snapshot.stream;
    if (!snapshot_restore(&session->snapshot, error)) return false;
    VEC_EACH (pair, &candidate->variables) {
        if (!CUDA(error, cuMemcpyAsync, pair->copy, pair->original, pair->size, stream))
            return false;
    }
    if (!launch_once(session, candidate, error)) return false;
    VEC_EACH (pair, &candidate->variables) {
        if (!pair->is_constant &&
            !CUDA(error, cuMemcpyAsync, pair->original, pair->copy, pair->size, stream))
            return false;
    }
    return true;
}

// The times of the last `count` launches. CUPTI may complete a record a little after its kernel.
static bool take_times(struct session *session, double *times, size_t count, struct error *error) {
    const uint32_t *wanted = session->launched.items + session->launched.count - count;
    size_t missing = count;
    session->launched.count = 0;
    for (int attempt = 0; missing && attempt < MOST_FLUSHES; attempt++) {
        if (attempt) usleep(1000);
        if (!driver_check(driver.cuCtxSynchronize(), "the launch", error)) return false;
        struct executions executions = activity_take();
        VEC_EACH (execution, &executions) {
            for (size_t i = 0; i < count; i++) {
                if (wanted[i] != execution->correlation) continue;
                times[i] = (double)execution->nanoseconds;
                missing--;
            }
        }
    }
    return !missing || error_set(error, "CUPTI did not time %zu of %zu launches", missing, count);
}

static bool run_and_compare(struct session *session, const struct candidate *candidate,
                            struct checked *checked, struct error *error) {
    return launch_afresh(session, candidate, error) &&
           snapshot_compare(&session->snapshot, &checked->difference, error) &&
           take_times(session, &checked->nanoseconds, 1, error);
}

// Runs the program's own kernel again, and stops comparing the regions that it does not reproduce.
static bool check_stability(struct session *session, struct begun *begun, struct error *error) {
    struct checked again = {0};
    if (!run_and_compare(session, &session->own, &again, error)) return false;
    difference_merge(&begun->self, again.difference);
    begun->nanoseconds = again.nanoseconds;
    for (size_t i = 0; i < session->snapshot.regions.count; i++)
        session->snapshot.regions.items[i].unstable |=
            session->snapshot.found[i].deviation > DEVIATION_TOLERATED;
    return true;
}

static bool check_repeatable(struct session *session, const struct begun *begun,
                             struct error *error) {
    struct checked repeated = {0};
    if (!launch_once(session, &session->own, error) ||
        !snapshot_compare(&session->snapshot, &repeated.difference, error) ||
        !take_times(session, &repeated.nanoseconds, 1, error))
        return false;
    session->repeatable = repeated.difference.deviation == DEVIATION_NONE &&
                          repeated.nanoseconds >= same_work_share * begun->nanoseconds;
    return true;
}

static bool begin(struct session *session, const struct message *request, struct strbuf *reply,
                  struct error *error) {
    struct snapshot *snapshot = &session->snapshot;
    const struct begin *asked = (const void *)request->bytes;
    struct begun begun = {0};
    *snapshot = (struct snapshot){.arena = &session->arena,
                                  .tolerance = session->instructions->setup.tolerance,
                                  .jittered = asked->jittered};
    if (!driver_check(driver.cuCtxSynchronize(), "the program's earlier work", error) ||
        !find_own_function(session, error) ||
        !CUDA(error, cuStreamCreate, &snapshot->stream, CU_STREAM_NON_BLOCKING))
        return false;
    configure_launch(session);
    list_regions(session);
    session->saved = snapshot_save_initial(snapshot, error);
    if (!session->saved || !launch_once(session, &session->own, error) ||
        !snapshot_save_expected(snapshot, error) || !check_stability(session, &begun, error))
        return false;
    begun.wrote = snapshot->written_chunks > 0;
    if (begun.nanoseconds < short_kernel_nanoseconds) {
        if (!check_stability(session, &begun, error)) return false;
        if (asked->may_repeat && begun.self.deviation == DEVIATION_NONE &&
            !check_repeatable(session, &begun, error))
            return false;
    }
    strbuf_add_bytes(reply, &begun, sizeof begun);
    return true;
}

// Gives the candidate what the program has set on its own kernel.
static bool copy_attributes(const struct session *session, CUfunction function,
                            struct error *error) {
    static const CUfunction_attribute attributes[] = {
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        int wanted = 0;
        int present = 0;
        if (driver.cuFuncGetAttribute(&wanted, attributes[i], session->own.function) !=
            CUDA_SUCCESS)
            continue;
        if (!CUDA(error, cuFuncGetAttribute, &present, attributes[i], function)) return false;
        if (wanted != present && !CUDA(error, cuFuncSetAttribute, function, attributes[i], wanted))
            return false;
    }
    return true;
}

static bool load(struct session *session, const char *path, struct candidate *candidate,
                 struct error *error) {
    if (!CUDA(error, cuModuleLoad, &candidate->module, path) ||
        !CUDA(error, cuModuleGetFunction, &candidate->function, candidate->module,
              session->launch->symbol))
        return false;
    VEC_EACH (variable, &session->launch->kernel->variables) {
        struct variable_pair pair = {.is_constant = variable->is_constant};
        if (driver.cuModuleGetGlobal(&pair.copy, &pair.size, candidate->module, variable->name) !=
            CUDA_SUCCESS)
            continue;
        if (!CUDA(error, cuModuleGetGlobal, &pair.original, NULL, session->own.module,
                  variable->name))
            return false;
        VEC_PUSH(&session->arena, &candidate->variables, pair);
    }
    return copy_attributes(session, candidate->function, error);
}

// Only our launcher's launches are recast, and it passes its arguments one by one.
static bool load_recast(struct session *session, const char *path, struct candidate *candidate,
                        struct error *error) {
    const char *bytes = path + strlen(path) + 1;
    struct recast *recast = (void *)arena_copy(&session->arena, bytes, sizeof *recast);
    size_t count = session->launch->kernel->arguments.count;
    candidate->recast = recast;
    candidate->arguments = ARENA_NEW(&session->arena, void *, count + 1);
    for (size_t i = 0; i < count; i++)
        candidate->arguments[i] =
            recast->replaced[i] ? &recast->values[i] : session->launch->arguments[i];
    return CUDA(error, cuModuleLoad, &candidate->module, path) &&
           CUDA(error, cuModuleGetFunction, &candidate->function, candidate->module,
                bytes + sizeof *recast) &&
           (!recast->shared_bytes ||
            CUDA(error, cuFuncSetAttribute, candidate->function,
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)recast->shared_bytes));
}

static bool check(struct session *session, const struct message *request, struct strbuf *reply,
                  struct error *error) {
    struct checked checked = {.handle = (uint32_t)session->candidates.count};
    VEC_PUSH(&session->arena, &session->candidates, (struct candidate){0});
    struct candidate *candidate = &session->candidates.items[checked.handle];
    if (!(request->size > strlen(request->bytes) ? load_recast : load)(session, request->bytes,
                                                                       candidate, error) ||
        !run_and_compare(session, candidate, &checked, error))
        return false;
    candidate->strays = session->snapshot.strayed;
    strbuf_add_bytes(reply, &checked, sizeof checked);
    return true;
}

// Each candidate runs `repeats` times in a row, as it would in the program's loop, and gives the
// median.
static bool time_round(struct session *session, const struct message *request, struct strbuf *reply,
                       struct error *error) {
    const uint32_t *numbers = (const void *)request->bytes;
    size_t repeats = numbers[0];
    size_t count = request->size / sizeof *numbers - 1;
    double *times = ARENA_NEW(reply->arena, double, count *repeats);
    for (size_t i = 0; i < count * repeats; i++) {
        const struct candidate *candidate = &session->candidates.items[numbers[1 + i / repeats]];
        if (!(session->repeatable && i % repeats ? launch_once : launch_afresh)(session, candidate,
                                                                                error))
            return false;
    }
    if (!take_times(session, times, count * repeats, error)) return false;
    for (double *own = times; own < times + count * repeats; own += repeats) {
        qsort(own, repeats, sizeof *own, double_compare);
        strbuf_add_bytes(reply, &own[(repeats - 1) / 2], sizeof *own);
    }
    return true;
}

static bool answer(struct session *session, int socket) {
    struct arena scratch = {0};
    struct strbuf reply = strbuf_new(&scratch);
    struct message request;
    struct error error;
    bool connected = message_receive(&scratch, socket, &request);
    if (connected) {
        enum message_kind kind = MESSAGE_REPLY;
        if (!(request.kind == MESSAGE_BEGIN   ? begin
              : request.kind == MESSAGE_CHECK ? check
                                              : time_round)(session, &request, &reply, &error)) {
            // After a fault in a kernel, every call in the context fails.
            kind = driver.cuCtxSynchronize() == CUDA_SUCCESS ? MESSAGE_REFUSED : MESSAGE_BROKEN;
            session->snapshot.strayed = true;
            strbuf_add(&reply, error.message);
        }
        connected = message_send(socket, kind, reply.text, reply.length);
    }
    arena_release(&scratch);
    return connected;
}

static void leave(struct session *session) {
    struct error ignored;
    if (session->saved) snapshot_restore_all(&session->snapshot, &ignored);
    if (session->snapshot.stream) {
        driver.cuStreamSynchronize(session->snapshot.stream);
        driver.cuStreamDestroy(session->snapshot.stream);
    }
    snapshot_release(&session->snapshot);
    VEC_EACH (candidate, &session->candidates) {
        if (candidate->module) driver.cuModuleUnload(candidate->module);
    }
}

static void serve(void *argument) {
    struct session *session = argument;
    int socket = run_socket(session->instructions->directory, false);
    if (socket < 0) return;
    if (message_send(socket, MESSAGE_ARRIVED, &session->stop, sizeof session->stop)) {
        while (answer(session, socket)) {
        }
    }
    leave(session);
    close(socket);
}

void session_serve(const struct instructions *instructions, const struct allocations *allocations,
                   const struct launch *launch, struct stop stop) {
    struct session session = {
        .instructions = instructions, .allocations = allocations, .launch = launch, .stop = stop};
    thread_run(launch->context, serve, &session);
    arena_release(&session.arena);
}
