// A profile's YAML. It is read, or refused with a cause.
#include "config/profile_file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error = {0};
    struct node root;
    struct profile profile = {0};
    require((profile_file_parse(&arena, input_as_file(&arena, data, size), &root, &error) &&
             profile_file_apply(&arena, &root, &profile, &error)) ||
            *error.message);
    arena_release(&arena);
    return 0;
}
