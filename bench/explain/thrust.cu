// Several Thrust algorithms, beside a kernel for which --explain needs both of its compiles.
#include "small.cu"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

struct Square {
    __device__ float operator()(float x) const { return x * x; }
};

float summarise(thrust::device_vector<float> &values) {
    thrust::transform(values.begin(), values.end(), values.begin(), Square());
    thrust::sort(values.begin(), values.end());
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    return thrust::reduce(values.begin(), values.end());
}
