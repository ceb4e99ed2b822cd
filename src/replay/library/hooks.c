#include "replay/library/hooks.h"

// Calls that differ only in their default stream, or that add parameters at the end, share a
// reader.
enum trait {
    ON_ENTRY = 1 << 0, // otherwise it is read once it has succeeded
    ASYNCHRONOUS = 1 << 1,
    PER_THREAD = 1 << 2, // stream 0 is the calling thread's own
    COOPERATIVE = 1 << 3,
    UNIFIED = 1 << 4, // the addresses decide the direction
    MANAGED = 1 << 5,
    PINNED = 1 << 6,
};

struct call {
    struct program *program;
    const CUpti_CallbackData *data;
    const void *parameters;
    unsigned traits;
};

static struct launch launch_of(const struct call *call, CUfunction function, void **arguments) {
    return (struct launch){.symbol = call->data->symbolName,
                           .context = call->data->context,
                           .function = function,
                           .arguments = arguments,
                           .cooperative = call->traits & COOPERATIVE,
                           .correlation = call->data->correlationId};
}

static void on_launch(const struct call *call) {
    const cuLaunchCooperativeKernel_params *p = call->parameters;
    struct launch launch = launch_of(call, p->f, p->kernelParams);
    launch.dimensions = (struct dimensions){{p->gridDimX, p->gridDimY, p->gridDimZ},
                                            {p->blockDimX, p->blockDimY, p->blockDimZ}};
    launch.shared_bytes = p->sharedMemBytes;
    if (!launch.cooperative)
        launch.extra = ((const cuLaunchKernel_params *)call->parameters)->extra;
    program_launch(call->program, &launch);
}

static void on_launch_with_config(const struct call *call) {
    const cuLaunchKernelEx_params *p = call->parameters;
    const CUlaunchConfig *config = p->config;
    if (!config) return;
    struct launch launch = launch_of(call, p->f, p->kernelParams);
    launch.dimensions =
        (struct dimensions){{config->gridDimX, config->gridDimY, config->gridDimZ},
                            {config->blockDimX, config->blockDimY, config->blockDimZ}};
    launch.shared_bytes = config->sharedMemBytes;
    launch.extra = p->extra;
    launch.attributes = config->attrs;
    launch.attribute_count = config->numAttrs;
    for (unsigned i = 0; i < config->numAttrs; i++)
        launch.cooperative |= config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
                              config->attrs[i].value.cooperative;
    program_launch(call->program, &launch);
}

static void add_allocation(const struct call *call, uint64_t address, uint64_t size) {
    struct allocation allocation = {
        .address = address, .size = size, .context = call->data->context};
    if (call->traits & (MANAGED | PINNED))
        allocation.kind = call->traits & MANAGED ? MEMORY_MANAGED : MEMORY_PINNED;
    program_allocate(call->program, allocation);
}

// Every allocator takes the place for the address, then the size.
static void on_allocate(const struct call *call) {
    const cuMemAlloc_v2_params *p = call->parameters;
    add_allocation(call, *p->dptr, p->bytesize);
}

static void on_allocate_pitched(const struct call *call) {
    const cuMemAllocPitch_v2_params *p = call->parameters;
    add_allocation(call, *p->dptr, *p->pPitch * p->Height);
}

// These take the address itself, then the size.
static void on_adopt(const struct call *call) {
    const cuMemSetAccess_params *p = call->parameters;
    add_allocation(call, p->ptr, p->size);
}

// A replay writes to all the memory that it knows.
static void on_register(const struct call *call) {
    const cuMemHostRegister_v2_params *p = call->parameters;
    if (!(p->Flags & (CU_MEMHOSTREGISTER_READ_ONLY | CU_MEMHOSTREGISTER_IOMEMORY))) on_adopt(call);
}

static void on_device_pointer(const struct call *call) {
    const cuMemHostGetDevicePointer_v2_params *p = call->parameters;
    if (*p->pdptr != (uintptr_t)p->p) program_alias(call->program, (uintptr_t)p->p);
}

static void on_free(const struct call *call) {
    program_free(call->program, ((const cuMemFree_v2_params *)call->parameters)->dptr);
}

static void add_copy(const struct call *call, struct copy copy, const CUstream *stream) {
    copy.asynchronous = call->traits & ASYNCHRONOUS;
    if (copy.asynchronous)
        copy.stream = !*stream && call->traits & PER_THREAD ? CU_STREAM_PER_THREAD : *stream;
    program_copy(call->program, call->data->context, &copy);
}

static void on_copy(const struct call *call) {
    const cuMemcpyAsync_params *p = call->parameters;
    add_copy(call,
             (struct copy){p->src, p->dst, p->ByteCount, 1, 1,
                           .may_be_elsewhere = call->traits & UNIFIED},
             &p->hStream);
}

static void on_copy_from_array(const struct call *call) {
    const cuMemcpyAtoHAsync_v2_params *p = call->parameters;
    add_copy(call, (struct copy){0, (uintptr_t)p->dstHost, p->ByteCount, 1, .depth = 1},
             &p->hStream);
}

#if CUDA_VERSION >= 13000
static void on_copy_batch(const struct call *call) {
    const cuMemcpyBatchAsync_v2_params *p = call->parameters;
    for (size_t i = 0; i < p->count; i++)
        add_copy(call,
                 (struct copy){p->srcs[i], p->dsts[i], p->sizes[i], 1, 1, .may_be_elsewhere = true},
                 &p->hStream);
}
#endif

// The two descriptions have the same members, apart from the third dimension.
#define COPY_OF_ROWS(p) \
    (struct copy) { \
        .source = \
            (p)->srcMemoryType == CU_MEMORYTYPE_ARRAY ? 0 : (p)->srcDevice + (p)->srcXInBytes, \
        .destination = ((p)->dstMemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)(p)->dstHost \
                                                                 : (p)->dstDevice) + \
                       (p)->dstY * (p)->dstPitch + (p)->dstXInBytes, \
        .width = (p)->WidthInBytes, .height = (p)->Height, .depth = 1, .pitch = (p)->dstPitch, \
        .may_be_elsewhere = (p)->dstMemoryType == CU_MEMORYTYPE_UNIFIED \
    }

static bool may_reach_host(CUmemorytype from, CUmemorytype to) {
    return from != CU_MEMORYTYPE_HOST && (to == CU_MEMORYTYPE_HOST || to == CU_MEMORYTYPE_UNIFIED);
}

static void on_copy_2d(const struct call *call) {
    const cuMemcpy2DAsync_v2_params *p = call->parameters;
    if (may_reach_host(p->pCopy->srcMemoryType, p->pCopy->dstMemoryType))
        add_copy(call, COPY_OF_ROWS(p->pCopy), &p->hStream);
}

static void on_copy_3d(const struct call *call) {
    const cuMemcpy3DAsync_v2_params *p = call->parameters;
    struct copy copy = COPY_OF_ROWS(p->pCopy);
    copy.depth = p->pCopy->Depth;
    copy.slice_height = p->pCopy->dstHeight;
    copy.destination += p->pCopy->dstZ * copy.slice_height * copy.pitch;
    if (may_reach_host(p->pCopy->srcMemoryType, p->pCopy->dstMemoryType))
        add_copy(call, copy, &p->hStream);
}

static void on_begin_capture(const struct call *call) { call->program->captures++; }

static void on_end_capture(const struct call *call) {
    call->program->captures -= call->program->captures > 0;
}

static void on_destroy_context(const struct call *call) {
    program_end_context(call->program, ((const cuCtxDestroy_v2_params *)call->parameters)->ctx);
}

static void on_reset(const struct call *call) {
    program_end_context(call->program, call->data->context);
}

#define HOOK(name, reader, traits) [CUPTI_DRIVER_TRACE_CBID_##name] = {reader, traits}
#define HOOKS(name, twin, reader, traits) \
    HOOK(name, reader, traits), HOOK(name##_##twin, reader, (traits) | PER_THREAD)

static const struct hook {
    void (*read)(const struct call *call);
    unsigned traits;
} hooks[] = {
    HOOKS(cuLaunchKernel, ptsz, on_launch, ON_ENTRY),
    HOOKS(cuLaunchCooperativeKernel, ptsz, on_launch, ON_ENTRY | COOPERATIVE),
    HOOKS(cuLaunchKernelEx, ptsz, on_launch_with_config, ON_ENTRY),

    HOOK(cuMemAlloc_v2, on_allocate, 0),
    HOOK(cuMemAllocManaged, on_allocate, MANAGED),
    HOOK(cuMemAllocHost_v2, on_allocate, PINNED),
    HOOK(cuMemHostAlloc, on_allocate, PINNED),
    HOOKS(cuMemAllocAsync, ptsz, on_allocate, 0),
    HOOKS(cuMemAllocFromPoolAsync, ptsz, on_allocate, 0),
    HOOK(cuMemAllocPitch_v2, on_allocate_pitched, 0),
    HOOK(cuMemHostRegister_v2, on_register, PINNED),
    HOOK(cuMemHostGetDevicePointer_v2, on_device_pointer, 0),
    HOOK(cuMemSetAccess, on_adopt, 0),

    HOOK(cuMemFree_v2, on_free, ON_ENTRY),
    HOOK(cuMemFreeHost, on_free, ON_ENTRY),
    HOOKS(cuMemFreeAsync, ptsz, on_free, ON_ENTRY),
    HOOK(cuMemHostUnregister, on_free, ON_ENTRY),
    HOOK(cuMemUnmap, on_free, ON_ENTRY),

    HOOKS(cuMemcpyDtoH_v2, ptds, on_copy, 0),
    HOOKS(cuMemcpyDtoHAsync_v2, ptsz, on_copy, ASYNCHRONOUS),
    HOOKS(cuMemcpy, ptds, on_copy, UNIFIED),
    HOOKS(cuMemcpyAsync, ptsz, on_copy, UNIFIED | ASYNCHRONOUS),
    HOOKS(cuMemcpy2D_v2, ptds, on_copy_2d, 0),
    HOOKS(cuMemcpy2DUnaligned_v2, ptds, on_copy_2d, 0),
    HOOKS(cuMemcpy2DAsync_v2, ptsz, on_copy_2d, ASYNCHRONOUS),
    HOOKS(cuMemcpy3D_v2, ptds, on_copy_3d, 0),
    HOOKS(cuMemcpy3DAsync_v2, ptsz, on_copy_3d, ASYNCHRONOUS),
    HOOKS(cuMemcpyAtoH_v2, ptds, on_copy_from_array, 0),
    HOOKS(cuMemcpyAtoHAsync_v2, ptsz, on_copy_from_array, ASYNCHRONOUS),
#if CUDA_VERSION >= 13000
    HOOKS(cuMemcpyBatchAsync_v2, ptsz, on_copy_batch, ASYNCHRONOUS),
#endif

    HOOKS(cuStreamBeginCapture_v2, ptsz, on_begin_capture, 0),
#if CUDA_VERSION >= 12030
    HOOKS(cuStreamBeginCaptureToGraph, ptsz, on_begin_capture, 0),
#endif
    HOOKS(cuStreamEndCapture, ptsz, on_end_capture, ON_ENTRY),

    HOOK(cuCtxDestroy_v2, on_destroy_context, ON_ENTRY),
    HOOK(cuDevicePrimaryCtxReset, on_reset, ON_ENTRY),
    HOOK(cuDevicePrimaryCtxReset_v2, on_reset, ON_ENTRY),
};

bool hooks_enable(CUpti_SubscriberHandle subscriber, struct error *error) {
    for (CUpti_CallbackId id = 0; id < COUNT_OF(hooks); id++) {
        CUptiResult result =
            hooks[id].read
                ? cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id)
                : CUPTI_SUCCESS;
        // An older CUPTI does not know the newest calls, and its driver lacks them too.
        if (result != CUPTI_ERROR_INVALID_PARAMETER &&
            !cupti_check(result, "cuptiEnableCallback", error))
            return false;
    }
    return true;
}

void hooks_dispatch(struct program *program, CUpti_CallbackId id, const CUpti_CallbackData *call) {
    const struct hook *hook = id < COUNT_OF(hooks) && hooks[id].read ? &hooks[id] : NULL;
    bool entering = call->callbackSite == CUPTI_API_ENTER;
    if (!hook || entering != (bool)(hook->traits & ON_ENTRY)) return;
    if (entering || *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS)
        hook->read(&(struct call){program, call, call->functionParams, hook->traits});
}
