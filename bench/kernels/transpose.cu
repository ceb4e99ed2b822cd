// Transposes a square matrix through shared memory.
#ifndef block_size_x
#define block_size_x 16
#define block_size_y 16
#define COLUMNS 1
#define ROWS 1
#define PAD 0
#endif

extern "C" __global__ void transpose(float *out, const float *in, int n) {
    constexpr int width = block_size_x * COLUMNS, height = block_size_y * ROWS;
    __shared__ float tile[height][width + PAD];
    int left = blockIdx.x * width, top = blockIdx.y * height;
#pragma unroll
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        int x = threadIdx.x + i % COLUMNS * block_size_x, y = threadIdx.y + i / COLUMNS * block_size_y;
        tile[y][x] = in[(top + y) * n + left + x];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        int at = (i * block_size_y + threadIdx.y) * block_size_x + threadIdx.x;
        out[(left + at / height) * n + top + at % height] = tile[at % height][at / height];
    }
}
