// One kernel for each kind of memory and of launch that a replay must handle. Each divides by a
// width that it gets at run time, so each has something to gain.
#include "check.cuh"

#include <cooperative_groups.h>
#include <thread>

namespace cg = cooperative_groups;

const int n = 1 << 17, block = 256, grid = n / block;

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

template <class Read> __device__ float work(int width, Read read) {
    float sum = 0;
    for (int k = 0; k < 64; k++) sum += read((INDEX + k) / width % width + (INDEX + k) % width);
    return sum;
}

__device__ float work_on(const float *in, int width) {
    return work(width, [=](int i) { return in[i]; });
}

#define PLAIN(name) \
    __global__ void name(float *out, const float *in, int width) { \
        out[INDEX] += work_on(in, width); \
    }
PLAIN(managed)
PLAIN(pinned)
PLAIN(pitched)
PLAIN(ordered)
PLAIN(threaded)
PLAIN(graphed)

__constant__ float scale;
__device__ float table[256], totals[n];

__global__ void symbols(int width) { totals[INDEX] += scale * work_on(table, width); }

__global__ void textured(float *out, cudaTextureObject_t texture, int width) {
    out[INDEX] = work(width, [=](int i) { return tex1Dfetch<float>(texture, i); });
}

__global__ void dynamic(float *out, const float *in, int width) {
    extern __shared__ float tile[];
    tile[15000 + threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[INDEX] = work_on(tile + 15000, width);
}

__global__ void cooperative(float *out, const float *in, int width) {
    out[INDEX] = work_on(in, width) + work_on(in, width + 1) + work_on(in, width + 2);
    cg::this_grid().sync();
    if (INDEX == 0) out[0] = out[gridDim.x * blockDim.x - 1];
}

__global__ void clustered(float *out, const float *in, int width) {
    out[INDEX] = work_on(in, width);
#if __CUDA_ARCH__ >= 900
    out[INDEX] += cg::this_cluster().block_rank();
#endif
}

static void use_memories(const float *in, int width) {
    float *out;
    CHECK(cudaMallocManaged(&out, n * sizeof(float)));
    CHECK(cudaMemset(out, 0, n * sizeof(float)));
    managed<<<grid, block>>>(out, in, width);
    print_hash("managed", out, n);
    CHECK(cudaMallocHost(&out, n * sizeof(float)));
    CHECK(cudaMemset(out, 0, n * sizeof(float)));
    pinned<<<grid, block>>>(out, in, width);
    print_hash("pinned", out, n);
    size_t pitch;
    std::vector<float> rows(n);
    CHECK(cudaMallocPitch(&out, &pitch, 4000, 256));
    CHECK(cudaMemset(out, 0, pitch * 256));
    pitched<<<grid, block>>>(out, in, width);
    CHECK(cudaMemcpy2D(rows.data(), 4000, out, pitch, 4000, 100, cudaMemcpyDeviceToHost));
    print_hash("pitched", rows.data(), n);
    CHECK(cudaMallocAsync(&out, n * sizeof(float), cudaStreamPerThread));
    CHECK(cudaMemsetAsync(out, 0, n * sizeof(float), cudaStreamPerThread));
    ordered<<<grid, block, 0, cudaStreamPerThread>>>(out, in, width);
    CHECK(cudaMemcpyAsync(rows.data(), out, n * sizeof(float), cudaMemcpyDeviceToHost,
                          cudaStreamPerThread));
    CHECK(cudaFreeAsync(out, cudaStreamPerThread));
    print_hash("ordered", rows.data(), n);
}

static void use_symbols_and_textures(float *out, float *in, int width) {
    float factor = 1.5f, *address;
    CHECK(cudaMemcpyToSymbol(scale, &factor, sizeof factor));
    CHECK(cudaMemcpyToSymbol(table, ramp(256).data(), sizeof table));
    symbols<<<grid, block>>>(width);
    CHECK(cudaGetSymbolAddress((void **)&address, totals));
    print_hash("symbols", address, n);
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {in, cudaCreateChannelDesc<float>(), n * sizeof(float)};
    cudaTextureDesc description = {};
    cudaTextureObject_t texture;
    CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    textured<<<grid, block>>>(out, texture, width);
    print_hash("textured", out, n);
}

static void use_launches(float *out, const float *in, int width) {
    CHECK(cudaFuncSetAttribute(dynamic, cudaFuncAttributeMaxDynamicSharedMemorySize, 62000));
    dynamic<<<grid, block, 62000>>>(out, in, width);
    print_hash("dynamic", out, n);
    void *arguments[] = {&out, &in, &width};
    CHECK(cudaLaunchCooperativeKernel((void *)cooperative, 16, block, arguments));
    print_hash("cooperative", out, n);
    int clusters;
    CHECK(cudaDeviceGetAttribute(&clusters, cudaDevAttrClusterLaunch, 0));
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t config = {grid, block, 0, nullptr, &attribute, clusters ? 1u : 0u};
    CHECK(cudaLaunchKernelEx(&config, clustered, out, in, width));
    print_hash("clustered", out, n);
}

static void use_threads_and_graphs(float *out, const float *in, int width) {
    float *other = on_device(ramp(n));
    auto launch = [=](float *target) {
        threaded<<<grid, block, 0, cudaStreamPerThread>>>(target, in, width);
        CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    };
    std::thread first(launch, out), second(launch, other);
    first.join();
    second.join();
    print_hash("threaded", other, n);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    graphed<<<grid, block, 0, cudaStreamPerThread>>>(out, in, width);
    CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    for (int i = 0; i < 10; i++) CHECK(cudaGraphLaunch(runnable, cudaStreamPerThread));
    print_hash("graphed", out, n);
}

int main(int argc, char **argv) {
    int width = argc > 1 ? atoi(argv[1]) : 96;
    float *in = on_device(ramp(n)), *out = on_device(ramp(n));
    use_memories(in, width);
    use_symbols_and_textures(out, in, width);
    use_launches(out, in, width);
    use_threads_and_graphs(out, in, width);
}
