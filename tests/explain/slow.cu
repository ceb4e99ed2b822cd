// One kernel for each finding. A comment names the kind on the line that is to blame.
#include <cstdio>

__global__ void smooth_step(float *out, const float *in) {
    float x = in[threadIdx.x], sum = 0;
    for (int k = 0; k < 100; k++, x += 0.01f)
        sum += 1.0 / (1.0 + exp(-0.3 * x)); // double-precision
    out[threadIdx.x] = sum;
}

__device__ __noinline__ float softened(float x, float y) {
    return x / sqrtf(x * x + y); // ieee-division
}

template <int Steps> __global__ void relax(float *values, float y) {
    float x = values[threadIdx.x];
    for (int k = 0; k < Steps; k++) x = softened(x, y);
    values[threadIdx.x] = x;
}
template __global__ void relax<50>(float *, float);
template __global__ void relax<90>(float *, float);

namespace grid {
__global__ void digit_sums(int *out, int base) {
    int sum = 0;
    for (int rest = threadIdx.x; rest > 0; rest /= base) sum += rest % base; // integer-division
    out[threadIdx.x] = sum;
}
} // namespace grid

namespace {
__global__ void add_weight(float *out, const float *weight, int count) {
    for (int k = 0; k < count; k++)
        out[threadIdx.x] += *weight; // aliasing
}
} // namespace
void launch(float *x) { add_weight<<<1, 1>>>(x, x, 1); }

__global__ void sum_volatile(float *out, const volatile float *in, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += in[threadIdx.x]; // volatile
    out[threadIdx.x] = sum;
}

__global__ void most_common(int *out, unsigned seed) {
    int counts[64] = {};
    for (int k = 0; k < 500; k++) {
        seed = seed * 1664525 + 1013904223;
        counts[seed >> 26]++; // local-array
    }
    out[threadIdx.x] = counts[threadIdx.x & 63];
}

__global__ void __launch_bounds__(1024) crowded(float *values, int rounds) { // spills
    float kept[96];
#pragma unroll
    for (int k = 0; k < 96; k++) kept[k] = values[k * 1024 + threadIdx.x];
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int k = 0; k < 96; k++) kept[k] += kept[(k + 37) % 96] * kept[(k + 11) % 96];
    }
#pragma unroll
    for (int k = 0; k < 96; k++) values[k * 1024 + threadIdx.x] = kept[k];
}
