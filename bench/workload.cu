// The workload of tuning.py: a particle-to-grid gather, in a program that builds in about 2 s.
#include <iostream>
#include <numeric>
#include <vector>

__global__ void gather(float *field, const float *charge, int side, int reach, float softening) {
    int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell >= side * side) return;
    float sum = 0;
    for (int step = 0; step < reach * reach; step++) {
        int dx = step % reach, dy = step / reach;
        int source = (cell / side + dy) % side * side + (cell % side + dx) % side;
        sum += charge[source] / (dx * dx + dy * dy + softening);
    }
    field[cell] = sum;
}

int main(int argc, char **argv) {
    const int side = 1000, cells = side * side, steps = argc > 1 ? atoi(argv[1]) : 1;
    std::vector<float> host(cells);
    for (float &value : host) value = (float)drand48();
    float *field, *charge;
    cudaMalloc(&field, cells * sizeof(float));
    cudaMalloc(&charge, cells * sizeof(float));
    cudaMemcpy(charge, host.data(), cells * sizeof(float), cudaMemcpyHostToDevice);
    for (int step = 0; step < steps; step++)
        gather<<<(cells + 255) / 256, 256>>>(field, charge, side, 7, 0.5f);
    cudaMemcpy(host.data(), field, cells * sizeof(float), cudaMemcpyDeviceToHost);
    std::cout << std::accumulate(host.begin(), host.end(), 0.0) << "\n";
    return cudaGetLastError() != cudaSuccess;
}
