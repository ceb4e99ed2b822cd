#include "replay/library/snapshot.h"

#include <sys/param.h>

// The fat binary of kernels.cu, which the build puts at this path.
__asm__(".pushsection .rodata\n.balign 16\n.hidden snapshot_kernels\nsnapshot_kernels:\n.incbin "
        "\"" KERNELS_FATBIN "\"\n.popsection");
extern const char snapshot_kernels[];

enum { CHUNK_SIZE = 256 << 10, THREADS = 512, REGION_ALIGNMENT = 256 };

static uint64_t padded(uint64_t size) { return howmany(size, REGION_ALIGNMENT) * REGION_ALIGNMENT; }

static bool launch(const struct snapshot *snapshot, CUfunction function, unsigned blocks,
                   void **arguments, struct error *error) {
    CUlaunchConfig config = {.gridDimX = blocks,
                             .gridDimY = 1,
                             .gridDimZ = 1,
                             .blockDimX = THREADS,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .hStream = snapshot->stream};
    return !blocks || CUDA(error, cuLaunchKernelEx, &config, function, arguments, NULL);
}

static bool move(struct snapshot *snapshot, uint32_t how, unsigned chunks, struct error *error) {
    return launch(snapshot, snapshot->copy, chunks, (void *[]){&snapshot->chunks, &how}, error);
}

static bool jitter(struct snapshot *snapshot, struct error *error) {
    return !snapshot->jittered || move(snapshot, CHUNK_JITTER, snapshot->chunk_count, error);
}

static bool upload_chunks(struct snapshot *snapshot, struct error *error) {
    struct chunk *chunks = ARENA_NEW(snapshot->arena, struct chunk, snapshot->chunk_count);
    unsigned back = snapshot->chunk_count;
    snapshot->written_chunks = 0;
    VEC_EACH (region, &snapshot->regions) {
        for (uint64_t at = 0; at < region->size; at += CHUNK_SIZE) {
            chunks[region->written ? snapshot->written_chunks++ : --back] =
                (struct chunk){region->live + at,
                               region->initial + at,
                               region->expected + at,
                               (uint32_t)MIN(region->size - at, CHUNK_SIZE),
                               (uint32_t)(region - snapshot->regions.items),
                               region->element};
        }
    }
    return CUDA(error, cuMemcpyAsync, snapshot->chunks, (uintptr_t)chunks,
                snapshot->chunk_count * sizeof *chunks, snapshot->stream);
}

static bool allocate(CUdeviceptr *memory, uint64_t size, struct error *error) {
    CUresult result = driver.cuMemAlloc(memory, MAX(size, 1));
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return error_set(error,
                         "the card has no room for a copy of %.0f MB of the program's memory",
                         (double)size / 1e6);
    return driver_check(result, "cuMemAlloc", error);
}

bool snapshot_save_initial(struct snapshot *snapshot, struct error *error) {
    uint64_t total = 0;
    VEC_EACH (region, &snapshot->regions) {
        total += padded(region->size);
        snapshot->chunk_count += (unsigned)howmany(region->size, CHUNK_SIZE);
    }
    snapshot->found = ARENA_NEW(snapshot->arena, struct difference, snapshot->regions.count);
    if (!CUDA(error, cuModuleLoadData, &snapshot->module, snapshot_kernels) ||
        !CUDA(error, cuModuleGetFunction, &snapshot->copy, snapshot->module, "nvcc_tuned_copy") ||
        !CUDA(error, cuModuleGetFunction, &snapshot->compare, snapshot->module,
              "nvcc_tuned_compare") ||
        !allocate(&snapshot->initial, total, error) ||
        !allocate(&snapshot->chunks, snapshot->chunk_count * sizeof(struct chunk), error) ||
        !allocate(&snapshot->differences, snapshot->regions.count * sizeof(struct difference),
                  error))
        return false;
    uint64_t next = snapshot->initial;
    VEC_EACH (region, &snapshot->regions) {
        region->initial = region->expected = next;
        next += padded(region->size);
    }
    return upload_chunks(snapshot, error) && jitter(snapshot, error) &&
           move(snapshot, CHUNK_SAVE_INITIAL, snapshot->chunk_count, error);
}

bool snapshot_compare(struct snapshot *snapshot, struct difference *total, struct error *error) {
    size_t size = snapshot->regions.count * sizeof *snapshot->found;
    if (!CUDA(error, cuMemsetD8Async, snapshot->differences, 0, size, snapshot->stream) ||
        !launch(snapshot, snapshot->compare, snapshot->chunk_count,
                (void *[]){&snapshot->chunks, &snapshot->tolerance, &snapshot->differences},
                error) ||
        !CUDA(error, cuMemcpyAsync, (uintptr_t)snapshot->found, snapshot->differences, size,
              snapshot->stream) ||
        !CUDA(error, cuStreamSynchronize, snapshot->stream))
        return false;
    *total = (struct difference){0};
    for (size_t i = 0; i < snapshot->regions.count; i++) {
        const struct region *region = &snapshot->regions.items[i];
        snapshot->strayed |= !region->written && snapshot->found[i].deviation != DEVIATION_NONE;
        if (!region->unstable) difference_merge(total, snapshot->found[i]);
    }
    return true;
}

bool snapshot_save_expected(struct snapshot *snapshot, struct error *error) {
    struct difference changes;
    if (!snapshot_compare(snapshot, &changes, error)) return false;
    snapshot->strayed = false;
    uint64_t total = 0;
    for (size_t i = 0; i < snapshot->regions.count; i++) {
        struct region *region = &snapshot->regions.items[i];
        region->written = snapshot->found[i].deviation != DEVIATION_NONE;
        total += region->written ? padded(region->size) : 0;
    }
    if (!allocate(&snapshot->expected, total, error)) return false;
    uint64_t next = snapshot->expected;
    VEC_EACH (region, &snapshot->regions) {
        if (!region->written) continue;
        region->expected = next;
        next += padded(region->size);
    }
    return upload_chunks(snapshot, error) &&
           move(snapshot, CHUNK_SAVE_EXPECTED, snapshot->written_chunks, error);
}

bool snapshot_restore(struct snapshot *snapshot, struct error *error) {
    unsigned chunks = snapshot->strayed ? snapshot->chunk_count : snapshot->written_chunks;
    snapshot->strayed = false;
    return move(snapshot, CHUNK_RESTORE, chunks, error);
}

bool snapshot_restore_all(struct snapshot *snapshot, struct error *error) {
    return move(snapshot, CHUNK_RESTORE, snapshot->chunk_count, error) && jitter(snapshot, error);
}

void snapshot_release(struct snapshot *snapshot) {
    const CUdeviceptr held[] = {snapshot->initial, snapshot->expected, snapshot->chunks,
                                snapshot->differences};
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        if (held[i]) driver.cuMemFree(held[i]);
    }
    if (snapshot->module) driver.cuModuleUnload(snapshot->module);
}
