// Kernels whose two pointers alias. Built with -restrict, which the tuner times for its advice, one
// faults and the other spins for 20 s.
#include "check.cuh"

__device__ bool sees_stale(float *a, float *b) {
    a[threadIdx.x] = 0;
    b[threadIdx.x] = 1;
    return a[threadIdx.x] == 0;
}

__global__ void faulting(float *a, float *b, float *nowhere) {
    if (sees_stale(a, b)) *nowhere = 1;
}

__global__ void hanging(float *a, float *b) {
    long long start = clock64();
    if (sees_stale(a, b)) {
        while (clock64() - start < 20 * 1500000000LL) {
        }
    }
}

int main() {
    float *values = on_device(ramp(32));
    faulting<<<1, 32>>>(values, values, nullptr);
    hanging<<<1, 32>>>(values, values);
    print_hash("values", values, 32);
}
