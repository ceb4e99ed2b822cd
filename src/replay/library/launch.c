#include "replay/library/launch.h"

// Where the bytes at a place in the argument block lie in the program's memory; NULL if nowhere.
static const char *locate(const struct launch *launch, struct place place) {
    if (!launch->arguments) {
        for (void **extra = launch->extra; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
            if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
                return (const char *)extra[1] + place.offset;
        }
        return NULL;
    }
    VEC_EACH (argument, &launch->kernel->arguments) {
        if (place.offset - argument->offset < argument->size)
            return (const char *)launch->arguments[argument - launch->kernel->arguments.items] +
                   (place.offset - argument->offset);
    }
    return NULL;
}

void launch_read_fields(const struct launch *launch, struct allocations *allocations,
                        struct field_value *values) {
    VEC_EACH (field, &launch->kernel->fields) {
        const char *bytes = locate(launch, field->place);
        uint64_t value = 0;
        if (bytes) memcpy(&value, bytes, field->place.size);
        struct allocation *target =
            field->place.size == sizeof value ? allocations_find(allocations, value) : NULL;
        if (target) {
            target->given = true;
            target->in_graph |= launch->captured;
            target->element = element_merge(target->element, field->element);
        }
        bool is_address = value && (target || field->is_pointer);
        *values++ =
            (struct field_value){is_address ? value % POINTER_ALIGNMENT : value, is_address};
    }
}
