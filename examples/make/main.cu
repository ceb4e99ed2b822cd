#include "normalise.h"

#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "normalise: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

int main() {
    const int count = 1 << 22;
    const size_t bytes = count * sizeof(float3);
    std::vector<float3> host(count, make_float3(2, 3, 6));
    float3 *device = nullptr;
    check(cudaMalloc(&device, bytes));
    check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
    normalise(device, count);
    check(cudaGetLastError());
    check(cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(device));
    std::printf("%.4f %.4f %.4f\n", host.back().x, host.back().y, host.back().z);
}
