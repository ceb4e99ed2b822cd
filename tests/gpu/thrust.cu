// Kernels that come from Thrust and CUB.
#include "check.cuh"

#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

struct Wrap {
    int width;
    __device__ float operator()(float x) const { return (int)(x * 100) % width; }
};

int main() {
    for (int n : {1000, 50000}) {
        float *values = on_device(ramp(n));
        thrust::transform(thrust::device, values, values + n, values, Wrap{n % 97});
        thrust::inclusive_scan(thrust::device, values, values + n, values);
        print_hash("result", values, n);
    }
}
