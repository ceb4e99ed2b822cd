// Copies and compares the program's memory on the device, one block for each chunk.
#include "replay/compare.h"

// Floats that are not negative order as their bits do.
static __device__ void merge_atomically(struct difference *total, struct difference more) {
    if (more.deviation == DEVIATION_NONE) return;
    atomicMax(&total->deviation, more.deviation);
    atomicMax((unsigned *)&total->relative, __float_as_uint(more.relative));
    atomicMax((unsigned *)&total->absolute, __float_as_uint(more.absolute));
}

extern "C" __global__ void nvcc_tuned_copy(const struct chunk *chunks, uint32_t move) {
    chunk_copy(&chunks[blockIdx.x], move, threadIdx.x, blockDim.x);
}

extern "C" __global__ void nvcc_tuned_compare(const struct chunk *chunks,
                                              struct tolerance tolerance,
                                              struct difference *regions) {
    __shared__ struct difference block;
    if (threadIdx.x == 0) memset(&block, 0, sizeof block);
    __syncthreads();
    merge_atomically(&block,
                     chunk_compare(&chunks[blockIdx.x], tolerance, threadIdx.x, blockDim.x));
    __syncthreads();
    if (threadIdx.x == 0) merge_atomically(&regions[chunks[blockIdx.x].region], block);
}
