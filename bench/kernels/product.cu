// Multiplies square matrices in tiles. Every configuration adds in the same order.
#ifndef block_size_x
#define block_size_x 16
#define block_size_y 16
#define COLUMNS 1
#define ROWS 1
#define DEPTH 8
#endif

extern "C" __global__ void product(float *out, const float *a, const float *b, int n) {
    constexpr int width = block_size_x * COLUMNS, height = block_size_y * ROWS;
    constexpr int threads = block_size_x * block_size_y;
    __shared__ float left[height][DEPTH], right[DEPTH][width];
    int thread = threadIdx.y * block_size_x + threadIdx.x;
    int x = blockIdx.x * width, y = blockIdx.y * height;
    float sums[ROWS][COLUMNS] = {};
    for (int start = 0; start < n; start += DEPTH) {
        for (int i = thread; i < height * DEPTH; i += threads)
            left[i / DEPTH][i % DEPTH] = a[(y + i / DEPTH) * n + start + i % DEPTH];
        for (int i = thread; i < DEPTH * width; i += threads)
            right[i / width][i % width] = b[(start + i / width) * n + x + i % width];
        __syncthreads();
        for (int k = 0; k < DEPTH; k++)
#pragma unroll
            for (int i = 0; i < ROWS * COLUMNS; i++)
                sums[i / COLUMNS][i % COLUMNS] += left[threadIdx.y + i / COLUMNS * block_size_y][k] *
                                                  right[k][threadIdx.x + i % COLUMNS * block_size_x];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < ROWS * COLUMNS; i++)
        out[(y + threadIdx.y + i / COLUMNS * block_size_y) * n + x + threadIdx.x + i % COLUMNS * block_size_x] =
            sums[i / COLUMNS][i % COLUMNS];
}
