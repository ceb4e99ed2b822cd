#include "gpu/driver.h"

#include <dlfcn.h>

struct driver driver;

bool driver_find(void *library, const char *name, void **function, struct error *error) {
    *function = dlsym(library, name);
    return *function ||
           error_set(error, "%s is missing; the driver and CUPTI must be from CUDA 12 or later",
                     name);
}

#define FIND(name) whole &= driver_find(library, DRIVER_SYMBOL(name), (void **)&driver.name, error);

bool driver_load(struct error *error) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    bool whole = true;
    if (!library) return error_set(error, "%s", dlerror());
    DRIVER_FUNCTIONS(FIND)
    return whole;
}

bool driver_check(CUresult result, const char *name, struct error *error) {
    if (result == CUDA_SUCCESS) return true;
    const char *text = NULL;
    driver.cuGetErrorName(result, &text);
    return error_set(error, "%s gave %s", name, text ? text : "an unknown error");
}
