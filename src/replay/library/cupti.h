// CUPTI's functions, loaded at run time.
#pragma once

#include "base/vec.h"
#include "gpu/driver.h"

#include <cupti.h>

// clang-format off
#define CUPTI_FUNCTIONS(X) \
    X(cuptiActivityEnable) X(cuptiActivityFlushAll) X(cuptiActivityGetNextRecord) \
    X(cuptiActivityRegisterCallbacks) X(cuptiEnableCallback) X(cuptiEnableDomain) \
    X(cuptiGetResultString) X(cuptiSubscribe)
// clang-format on

extern struct cupti { CUPTI_FUNCTIONS(DECLARE_FUNCTION) } cupti;

// Uses the first of `names` that loads.
bool cupti_load(const struct strvec *names, struct error *error);

bool cupti_check(CUptiResult result, const char *name, struct error *error);
#define CUPTI(error, name, ...) cupti_check(cupti.name(__VA_ARGS__), #name, (error))
