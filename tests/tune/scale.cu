// A program for the test double. Its first argument is how often to launch.
#include <cstdio>
#include <cstdlib>

__global__ void scale(float *out, const float *in, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i % n] / in[0] * 0.5;
}

#ifdef SECOND
namespace {
__global__ void shift(float *out, const float *in, int n) { out[threadIdx.x % n] = in[0] + SECOND; }
} // namespace
#endif

int main(int argc, char **argv) {
    const int n = 1000;
    float host[n], *in, *out;
    for (int i = 0; i < n; i++) host[i] = 1 + i;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    for (int i = argc > 1 ? atoi(argv[1]) : 5; i > 0; i--) {
        scale<<<1, 128>>>(out, in, n);
#ifdef SECOND
        shift<<<1, 128>>>(in, out, n);
#endif
    }
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("last %g\n", host[n - 1]);
    return cudaGetLastError() != cudaSuccess;
}
