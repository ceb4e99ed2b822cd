#include "tune/bare/launcher.h"

#include "base/file.h"
#include "base/process.h"
#include "code/cubin.h"
#include "gpu/driver.h"
#include "tune/bare/buffer.h"

#include <sys/param.h>

// Data moves through one piece of host memory, which stays in the processor's cache.
enum { PIECE = 2 << 20, MOST_LAUNCHES = 200 };

static const double enough_seconds = 0.03;

struct job_on_card {
    struct kernel_call call;
    CUfunction function;
    uint64_t values[MOST_RECAST_ARGUMENTS]; // a buffer's address, or a scalar's bits
    CUdeviceptr originals[MOST_RECAST_ARGUMENTS];
    char *piece;
};

static bool open_card(struct error *error) {
    CUdevice device = 0;
    CUcontext context = NULL;
    return driver_load(error) && CUDA(error, cuInit, 0) && CUDA(error, cuDeviceGet, &device, 0) &&
           CUDA(error, cuDevicePrimaryCtxRetain, &context, device) &&
           CUDA(error, cuCtxSetCurrent, context);
}

static size_t bytes_of(const struct call_argument *buffer) {
    return buffer->buffer ? buffer->count * buffer->buffer->size : 0;
}

static bool make_argument(struct job_on_card *job, size_t index, struct error *error) {
    const struct call_argument *argument = &job->call.arguments.items[index];
    size_t total = bytes_of(argument);
    CUdeviceptr live = 0;
    if (!argument->buffer) {
        if (!argument->value.type) return error_set(error, "argument %zu has no type", index + 1);
        job->values[index] = number_bits(argument->value, argument->value.type);
        return true;
    }
    if (!CUDA(error, cuMemAlloc, &live, total) ||
        !CUDA(error, cuMemAlloc, &job->originals[index], total))
        return false;
    job->values[index] = live;
    for (size_t at = 0, size = argument->buffer->size; at < total; at += PIECE) {
        size_t length = MIN(total - at, PIECE);
        if (!buffer_fill(argument, index, at / size, length / size, job->piece, error) ||
            !CUDA(error, cuMemcpyHtoD, job->originals[index] + at, job->piece, length))
            return false;
    }
    return true;
}

static bool launch_from_originals(struct job_on_card *job, struct error *error) {
    const struct dimensions *size = &job->call.dimensions;
    void *arguments[MOST_RECAST_ARGUMENTS];
    for (size_t i = 0; i < job->call.arguments.count; i++) {
        size_t total = bytes_of(&job->call.arguments.items[i]);
        arguments[i] = &job->values[i];
        if (total && !CUDA(error, cuMemcpyDtoD, job->values[i], job->originals[i], total))
            return false;
    }
    CUlaunchConfig config = {.sharedMemBytes = job->call.shared_bytes};
    DIMENSIONS_INTO(config, *size);
    return CUDA(error, cuLaunchKernelEx, &config, job->function, arguments, NULL) &&
           driver_check(driver.cuCtxSynchronize(), "the kernel", error);
}

// The first launch also loads the code, so it is left out of the time.
static bool launch_repeatedly(struct job_on_card *job, uint32_t *count, struct error *error) {
    uint32_t made = 0;
    double started = 0;
    do {
        if (!launch_from_originals(job, error)) return false;
        if (++made == 1) started = clock_seconds();
    } while (*count ? made < *count
                    : made < MOST_LAUNCHES && clock_seconds() - started < enough_seconds);
    *count = made;
    return true;
}

// Each buffer then makes room for those of the next call.
static bool copy_back(const struct job_on_card *job, struct error *error) {
    for (size_t i = 0; i < job->call.arguments.count; i++) {
        size_t total = bytes_of(&job->call.arguments.items[i]);
        for (size_t at = 0; at < total; at += PIECE) {
            if (!CUDA(error, cuMemcpyDtoH, job->piece, job->values[i] + at, MIN(total - at, PIECE)))
                return false;
        }
        if (total &&
            !(CUDA(error, cuMemFree, job->values[i]) && CUDA(error, cuMemFree, job->originals[i])))
            return false;
    }
    return true;
}

static bool make_call(struct arena *arena, CUmodule module, const struct strvec *symbols,
                      const char *text, uint32_t *count, struct error *error) {
    struct job_on_card job = {.piece = arena_alloc(arena, PIECE, 1)};
    size_t index = 0;
    if (!call_parse(arena, text, NULL, &job.call, error) ||
        !call_find_kernel(arena, job.call.kernel, symbols, &index, error) ||
        !CUDA(error, cuModuleGetFunction, &job.function, module, symbols->items[index]))
        return false;
    if (job.call.shared_bytes &&
        !CUDA(error, cuFuncSetAttribute, job.function,
              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)job.call.shared_bytes))
        return false;
    for (size_t i = 0; i < job.call.arguments.count; i++) {
        if (!make_argument(&job, i, error)) return false;
    }
    return launch_repeatedly(&job, count, error) && copy_back(&job, error);
}

bool launcher_run(struct arena *arena, const char *cubin, const char *tally,
                  const struct strvec *calls, struct error *error) {
    uint32_t *counts = ARENA_NEW(arena, uint32_t, calls->count);
    size_t size = calls->count * sizeof *counts;
    struct strbuf known = {0};
    struct strvec symbols;
    CUmodule module = NULL;
    if (file_exists(tally) && !file_read(arena, tally, size, &known, error)) return false;
    if (known.length) memcpy(counts, known.text, known.length);
    if (!cubin_functions(arena, cubin, &symbols, error) || !open_card(error) ||
        !CUDA(error, cuModuleLoad, &module, cubin))
        return false;
    for (size_t i = 0; i < calls->count; i++) {
        if (!make_call(arena, module, &symbols, calls->items[i], &counts[i], error)) return false;
    }
    return known.length || file_write(tally, counts, size, error);
}
