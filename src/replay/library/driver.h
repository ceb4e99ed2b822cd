// The CUDA driver and CUPTI, loaded at run time, and the thread on which we call the driver.
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <cuda.h>
#include <cupti.h>

// cuda.h maps some of these names to a version, such as cuMemAlloc_v2. The mapping applies here
// too.
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuFuncGetAttribute) X(cuFuncGetModule) \
    X(cuFuncSetAttribute) X(cuGetErrorName) X(cuKernelGetFunction) X(cuLaunchKernelEx) \
    X(cuMemAlloc) X(cuMemcpyAsync) X(cuMemFree) X(cuMemsetD8Async) X(cuModuleGetFunction) \
    X(cuModuleGetGlobal) X(cuModuleLoad) X(cuModuleLoadData) X(cuModuleUnload) \
    X(cuPointerGetAttribute) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize)
#define CUPTI_FUNCTIONS(X) \
    X(cuptiActivityEnable) X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) \
    X(cuptiActivityRegisterCallbacks) X(cuptiEnableCallback) X(cuptiEnableDomain) \
    X(cuptiGetResultString) X(cuptiSubscribe)
// clang-format on

#define DECLARE_FUNCTION(name) __typeof__(name) *(name);
extern struct driver {
    DRIVER_FUNCTIONS(DECLARE_FUNCTION)
    CUPTI_FUNCTIONS(DECLARE_FUNCTION)
} driver;

// Uses the first of `cupti_names` that loads.
bool driver_load(const struct strvec *cupti_names, struct error *error);

bool driver_check(CUresult result, const char *name, struct error *error);
bool cupti_check(CUptiResult result, const char *name, struct error *error);
#define CUDA(error, name, ...) driver_check(driver.name(__VA_ARGS__), #name, (error))
#define CUPTI(error, name, ...) cupti_check(driver.name(__VA_ARGS__), #name, (error))

// CUPTI does not support calling the driver from a callback, so `work` runs on a thread of ours,
// with `context` current, while the caller waits. One call at a time.
void driver_run(CUcontext context, void (*work)(void *argument), void *argument);
bool driver_thread_is_ours(void);
// CUPTI's number for the latest call on our thread, while it reports all calls.
extern uint32_t driver_correlation;
