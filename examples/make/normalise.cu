#include "normalise.h"

#ifndef BLOCK
#define BLOCK 256
#endif

__global__ void normalise_kernel(float3 *vectors, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float3 v = vectors[i];
    float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
    vectors[i] = make_float3(v.x / length, v.y / length, v.z / length);
}

void normalise(float3 *vectors, int count) {
    normalise_kernel<<<(count + BLOCK - 1) / BLOCK, BLOCK>>>(vectors, count);
}
