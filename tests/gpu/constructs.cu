// Kernels full of what a PTX rewriter could break, launched with seeded random arguments. About
// half of the launches have one of the two shapes that the tests specialise on; the rest just miss
// them.
#include "check.cuh"

#include <cassert>
#include <cub/block/block_reduce.cuh>
#include <random>

struct Shape {
    signed char shift;
    bool flip;
    short taps;
    float gain;
    long long stride;
    int table[4];
};

#define KERNEL(name) __global__ void name(float *out, const float *in, int width, Shape shape)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__constant__ float weights[4] = {0.5f, 1.5f, 2.5f, 3.5f};
__device__ unsigned launches;

__device__ float gather(const float *in, int i, int width, const Shape &shape) {
    float sum = 0;
    for (int k = 0; k < shape.taps; k++)
        sum += in[(i + k * shape.stride + 128 + shape.shift) % width];
    return shape.flip ? -sum : sum * shape.gain;
}

__noinline__ __device__ float outlined(float x, int width) { return sinf(x) / width + blockDim.x; }

KERNEL(plain) { out[INDEX] = gather(in, INDEX, width, shape) + gridDim.x; }

KERNEL(assembly) {
    int kept;
    asm("{ .reg .pred small; mov.u32 %0, %%ntid.x; setp.lt.s32 small, %1, 100; @small bra SKIP; "
        "add.s32 %0, %0, %1; SKIP: }"
        : "=r"(kept)
        : "r"(width));
    out[INDEX] = gather(in, INDEX + kept, width, shape);
}

KERNEL(calls) {
    assert(width > 0);
    if (width < 0) printf("width %d\n", width);
    out[INDEX] = outlined(in[INDEX % width] * 1e6f, width) * weights[INDEX % 4];
    if (INDEX == 0) out[0] = atomicAdd(&launches, 1);
}

KERNEL(memories) {
    __shared__ float tile[256];
    extern __shared__ float dynamic[];
    float local[32];
    for (int k = 0; k < 32; k++) local[k] = in[(INDEX + k) % width];
    tile[threadIdx.x] = local[(INDEX + shape.table[INDEX % 4]) % 32];
    dynamic[threadIdx.x] = shape.shift;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) tile[threadIdx.x] += tile[threadIdx.x + step];
    }
    __syncthreads();
    out[INDEX] =
        tile[0] + dynamic[(threadIdx.x + 1) % blockDim.x] + __shfl_down_sync(~0u, local[3], 1);
}

namespace {
template <class T, int Repeats> KERNEL(__launch_bounds__(256) generic) {
    T sum = 0;
    for (int r = 0; r < Repeats; r++) sum += (T)gather(in, INDEX + r, width, shape);
    out[INDEX] = sum;
}
} // namespace

KERNEL(library) {
    using Reduce = cub::BlockReduce<float, 128>;
    __shared__ Reduce::TempStorage storage;
    float sum = Reduce(storage).Sum(gather(in, INDEX, width, shape));
    out[INDEX] = threadIdx.x ? 0 : sum;
}

int main() {
    const int n = 4096;
    float *in = on_device(ramp(n)), *out = on_device(ramp(n));
    std::mt19937 random(7);
    for (int round = 0; round < 200; round++) {
        int width = random() % 2 ? 96 : 200, block = 128, grid = 8, offset = 0;
        Shape shape = {-3, false, 5, 1.25f, 7, {1, 2, (int)(random() % 9), 4}};
        switch (random() % 18) {
        case 0:
            width = 1 + random() % 300;
            break;
        case 1:
            shape.shift = random() % 256;
            break;
        case 2:
            shape.flip = true;
            break;
        case 3:
            shape.taps = random() % 9;
            break;
        case 4:
            shape.gain = random() % 100 * 0.1f;
            break;
        case 5:
            shape.stride += 1LL << 32;
            break;
        case 6:
            block = 32 << random() % 4;
            break;
        case 7:
            grid = 1 + random() % 16;
            break;
        case 8:
            offset = 1 + random() % 3;
            break;
        }
        for (auto kernel :
             {plain, assembly, calls, memories, generic<float, 2>, generic<int, 3>, library}) {
            kernel<<<grid, kernel == library ? 128 : block, 1024>>>(out, in + offset, width, shape);
            print_hash("result", out, n);
        }
    }
}
