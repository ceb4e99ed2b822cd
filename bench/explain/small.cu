// One small kernel. Its pointers may alias, so --explain needs both of its compiles.
__global__ void row_sums(float *sums, const float *matrix, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int column = 0; column < columns; column++) sums[row] += matrix[row * columns + column];
}
