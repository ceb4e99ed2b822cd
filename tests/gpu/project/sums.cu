// Divides by a width that it gets at run time, so it has much to gain.
__global__ void sums(float *out, const float *in, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 64; k++) sum += in[(i + k) / width % width + (i + k) % width];
    out[i] = sum;
}

void run_sums(float *out, const float *in, int n, int width) {
    sums<<<n / 256, 256>>>(out, in, width);
}
