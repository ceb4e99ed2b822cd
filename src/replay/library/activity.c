#include "replay/library/activity.h"

#include "base/hash.h"
#include "replay/library/cupti.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUFFER_SIZE = 1 << 20 };

// CUPTI delivers records on a thread of its own.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct map names;
static struct executions pending, taken;
static uint64_t timed, untimed;

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static const char *own_copy(const char *name) {
    char *copy = map_get_text(&names, name);
    if (!copy) {
        copy = arena_strdup(&arena, name);
        map_put_text(&arena, &names, copy, copy);
    }
    return copy;
}

static void CUPTIAPI read_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled) {
    (void)context, (void)stream, (void)size;
    pthread_mutex_lock(&lock);
    for (CUpti_Activity *record = NULL;
         cupti.cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;) {
        // Later versions of this record only add members at its end.
        const CUpti_ActivityKernel9 *kernel = (const void *)record;
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || !kernel->name) continue;
        bool has_times = kernel->start && kernel->end >= kernel->start;
        ++*(has_times ? &timed : &untimed);
        if (!has_times) continue;
        VEC_PUSH(&arena, &pending,
                 (struct execution){own_copy(kernel->name), kernel->end - kernel->start,
                                    kernel->correlationId});
    }
    pthread_mutex_unlock(&lock);
    free(buffer);
}

bool activity_start(struct error *error) {
    return CUPTI(error, cuptiActivityRegisterCallbacks, lend_buffer, read_buffer) &&
           CUPTI(error, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

void activity_flush(void) { cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

struct executions activity_take(void) {
    cupti.cuptiActivityFlushAll(0);
    pthread_mutex_lock(&lock);
    struct executions spare = taken;
    taken = pending;
    pending = spare;
    pending.count = 0;
    pthread_mutex_unlock(&lock);
    return taken;
}

// A few records lack times in any program that ends while its last kernels are still running.
bool activity_check(struct error *error) {
    CUptiResult flushed = cupti.cuptiActivityFlushAll(0);
    pthread_mutex_lock(&lock);
    bool ok = untimed <= timed ? timed || cupti_check(flushed, "cuptiActivityFlushAll", error)
                               : error_set(error, "it gave no times for most kernels");
    pthread_mutex_unlock(&lock);
    return ok;
}
