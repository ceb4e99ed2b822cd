// The worst case for --explain: nearly all of the compile is device code, which it compiles twice.
__global__ void waves(float *out, const float *in) {
#pragma unroll
    for (int k = 0; k < 200; k++) out[threadIdx.x + k] += sinf(in[k]) * expf(in[k + 1]);
}
