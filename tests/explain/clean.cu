// Kernels that deserve no finding, though each comes close to one.
#include <cstdio>

__global__ void saxpy(float *y, const float *x, float a) { y[threadIdx.x] += a * x[threadIdx.x]; }

// sinf holds FP64 work and a local array, for huge arguments only.
__global__ void waves(float *out, float x) {
    float sum = 0;
    for (int k = 0; k < 100; k++) sum += sinf(x * k) * cosf(x + k);
    out[threadIdx.x] = sum;
}

// printf takes doubles, through the stack.
__global__ void show(const float *values) {
    for (int k = 0; k < 100; k++) printf("%f\n", values[k]);
}

__global__ void divide_once(float *values, float by) { values[threadIdx.x] /= by; }

__global__ void constant_divisor(int *out) {
    int sum = 0;
    for (int rest = threadIdx.x; rest > 0; rest /= 10) sum += rest % 10;
    out[threadIdx.x] = sum;
}

__global__ void restricted(float *__restrict__ out, const float *__restrict__ weight, int count) {
    for (int k = 0; k < count; k++) out[threadIdx.x] += *weight;
}

__global__ void fixed_indices(float *out, float x) {
    float powers[8] = {1};
    for (int k = 1; k < 8; k++) powers[k] = powers[k - 1] * x;
    out[threadIdx.x] = powers[7] + powers[3];
}

// The rest are meant to be double, and each shows it in another way.
typedef double real;
struct Field {
    const real *values;
    float *out;
};

__global__ void double_data(Field field, float x) {
    field.out[threadIdx.x] = exp(field.values[threadIdx.x] * x);
}

__global__ void wide_sum(float *out, float x, int count) {
    real sum = 0;
    for (int k = 0; k < count; k++, x += 1) sum += x;
    out[threadIdx.x] = sum;
}

__global__ void cast_on_purpose(float *out, float x) {
    double wide = x;
    out[threadIdx.x] = exp(wide) - 1;
}

extern "C" __global__ void double_argument(float *out, float x, real scale) {
    out[threadIdx.x] = exp(scale * x);
}
