#include "replay/library/cupti.h"

#include <dlfcn.h>

struct cupti cupti;

#define FIND(name) &&driver_find(library, DRIVER_SYMBOL(name), (void **)&cupti.name, error)

bool cupti_load(const struct strvec *names, struct error *error) {
    void *library = NULL;
    for (size_t i = 0; !library && i < names->count; i++)
        library = dlopen(names->items[i], RTLD_NOW);
    if (!library) return error_set(error, "%s", dlerror());
    return true CUPTI_FUNCTIONS(FIND);
}

bool cupti_check(CUptiResult result, const char *name, struct error *error) {
    if (result == CUPTI_SUCCESS) return true;
    const char *text = NULL;
    cupti.cuptiGetResultString(result, &text);
    return error_set(error, "%s gave %s", name, text ? text : "an unknown error");
}
