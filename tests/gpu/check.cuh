// Shared by the programs that need a card.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)

inline void check(cudaError_t status, int line) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(status));
    exit(1);
}

inline std::vector<float> ramp(int n) {
    std::vector<float> values(n);
    for (int i = 0; i < n; i++) values[i] = 0.37f + i % 1021 * 0.013f;
    return values;
}

inline float *on_device(const std::vector<float> &values) {
    float *device;
    CHECK(cudaMalloc(&device, values.size() * sizeof(float)));
    CHECK(cudaMemcpy(device, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    return device;
}

// Prints a hash of the bits, wherever they lie.
inline void print_hash(const char *name, const float *values, int n) {
    std::vector<unsigned> bits(n);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(bits.data(), values, n * sizeof(float), cudaMemcpyDefault));
    unsigned long long hash = 0;
    for (unsigned word : bits) hash = hash * 1000003 + word;
    printf("%s %016llx\n", name, hash);
}
