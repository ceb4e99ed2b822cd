#include "check.cuh"

// Far too small, so that a search has something to find.
#ifndef BLOCK
#define BLOCK 8
#endif

__device__ float third(float x);
void run_sums(float *out, const float *in, int n, int width);

__global__ void linked(float *values) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    values[i] = third(values[i]);
}

int main(int argc, char **argv) {
    const int n = 1 << 21;
    float *in = on_device(ramp(n)), *out = on_device(ramp(n));
    for (int i = 0; i < 20; i++) {
        run_sums(out, in, n, argc > 1 ? atoi(argv[1]) : 96);
        linked<<<n / BLOCK, BLOCK>>>(out);
    }
    print_hash("out", out, n);
}
