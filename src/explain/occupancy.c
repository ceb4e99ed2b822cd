#include "explain/occupancy.h"

#include <cuda_occupancy.h>

// Where several bind at once, the first here is named: lifting the later ones alone gains nothing.
static const struct {
    unsigned factor;
    const char *name;
} limits[] = {
    {OCC_LIMIT_WARPS, "threads"},
    {OCC_LIMIT_BLOCKS, "blocks"},
    {OCC_LIMIT_SHARED_MEMORY, "shared memory"},
    {OCC_LIMIT_REGISTERS, "registers"},
};

struct occupancy occupancy_compute(const struct hardware *hardware, int capability,
                                   const struct resources *resources, unsigned block_size) {
    cudaOccDeviceProp card = {.computeMajor = capability / 10,
                              .computeMinor = capability % 10,
                              .maxThreadsPerBlock = (int)hardware->threads_per_block,
                              .maxThreadsPerMultiprocessor = (int)hardware->threads_per_sm,
                              .regsPerBlock = (int)hardware->registers_per_block,
                              .regsPerMultiprocessor = (int)hardware->registers_per_sm,
                              .warpSize = (int)hardware->warp_size,
                              .sharedMemPerBlock = (size_t)hardware->shared_per_block,
                              .sharedMemPerMultiprocessor = (size_t)hardware->shared_per_sm,
                              .numSms = 1,
                              .sharedMemPerBlockOptin = (size_t)hardware->shared_per_block_optin,
                              .reservedSharedMemPerBlock =
                                  (size_t)hardware->shared_reserved_per_block};
    cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = INT_MAX,
                                    .numRegs = (int)resources->registers,
                                    .sharedSizeBytes = resources->shared,
                                    .numBlockBarriers = 1};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result;
    struct occupancy occupancy = {.block_size = block_size};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &card, &kernel, &state, (int)block_size,
                                                0) != CUDA_OCC_SUCCESS)
        return occupancy;
    long warps = (block_size + hardware->warp_size - 1) / hardware->warp_size;
    occupancy.blocks = (unsigned)result.activeBlocksPerMultiprocessor;
    occupancy.fraction =
        (double)(occupancy.blocks * warps * hardware->warp_size) / (double)hardware->threads_per_sm;
    for (size_t i = 0; i < COUNT_OF(limits) && !occupancy.limit; i++) {
        if (result.limitingFactors & limits[i].factor) occupancy.limit = limits[i].name;
    }
    return occupancy;
}
