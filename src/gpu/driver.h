// The CUDA driver's functions, loaded at run time. The wrapper itself never does this.
#pragma once

#include "base/error.h"

#include <cuda.h>

// cuda.h maps some of these names to a version, such as cuMemAlloc_v2. The mapping applies here
// too.
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuDeviceGet) X(cuDeviceGetAttribute) \
    X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceGetUuid_v2) X(cuDevicePrimaryCtxRetain) \
    X(cuDriverGetVersion) X(cuFuncGetAttribute) X(cuFuncGetModule) X(cuFuncSetAttribute) \
    X(cuGetErrorName) X(cuInit) X(cuKernelGetFunction) X(cuLaunchKernelEx) X(cuMemAlloc) \
    X(cuMemcpyAsync) X(cuMemcpyDtoD) X(cuMemcpyDtoH) X(cuMemcpyHtoD) X(cuMemFree) \
    X(cuMemsetD8Async) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuModuleLoad) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuPointerGetAttribute) X(cuStreamCreate) \
    X(cuStreamDestroy) X(cuStreamSynchronize)
// clang-format on

#define DECLARE_FUNCTION(name) __typeof__(name) *(name);
extern struct driver { DRIVER_FUNCTIONS(DECLARE_FUNCTION) } driver;

// Fails if any function is missing, but still finds those that an older driver has.
bool driver_load(struct error *error);

bool driver_check(CUresult result, const char *name, struct error *error);
#define CUDA(error, name, ...) driver_check(driver.name(__VA_ARGS__), #name, (error))

// For loading CUPTI in the same way.
bool driver_find(void *library, const char *name, void **function, struct error *error);
#define DRIVER_SYMBOL(name) #name
