// An ordinary program with speed to gain: it resamples an image, dividing by sizes that it only
// learns at run time, then shades it with IEEE division and square root.
//
//     nvcc-tuned --autotune demo.cu
//     nvcc-tuned --autotune demo.cu --tolerance 1e-5 -- 1500
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void resample(float *out, const float *in, int width, int height, int radius) {
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= width * height) return;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int x = (pixel % width + dx + width) % width;
            int y = (pixel / width + dy + height) % height;
            sum += in[y * width + x];
        }
    }
    out[pixel] = sum;
}

__global__ void shade(float *out, const float *in, int pixels, int lights) {
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= pixels) return;
    float depth = in[pixel], brightness = 0;
    for (int light = 1; light <= lights; light++)
        brightness += depth / sqrtf(depth * depth + light);
    out[pixel] = brightness;
}

int main(int argc, char **argv) {
    const int width = argc > 1 ? atoi(argv[1]) : 1920, height = 1080;
    const int pixels = width * height, blocks = (pixels + 255) / 256;
    std::vector<float> image(pixels);
    for (int i = 0; i < pixels; i++) image[i] = i % 251 * 0.004f + 0.1f;

    float *source, *blurred, *shaded;
    cudaMalloc(&source, pixels * sizeof(float));
    cudaMalloc(&blurred, pixels * sizeof(float));
    cudaMalloc(&shaded, pixels * sizeof(float));
    cudaMemcpy(source, image.data(), pixels * sizeof(float), cudaMemcpyHostToDevice);
    for (int frame = 0; frame < 50; frame++) {
        resample<<<blocks, 256>>>(blurred, source, width, height, 3);
        shade<<<blocks, 256>>>(shaded, blurred, pixels, 24);
    }
    cudaMemcpy(image.data(), shaded, pixels * sizeof(float), cudaMemcpyDeviceToHost);
    if (cudaError_t status = cudaGetLastError()) {
        fprintf(stderr, "demo: %s\n", cudaGetErrorString(status));
        return 1;
    }

    double total = 0;
    for (float value : image) total += value;
    printf("mean brightness %.6f\n", total / pixels);
}
