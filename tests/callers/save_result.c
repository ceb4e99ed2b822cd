// save_result LOCK SOURCE GPU TOOLKIT FLAG stores a result the way that the tuner does.
#include "config/lock.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 6) return EXIT_FAILURE;
    struct arena arena = {0};
    struct error error;
    struct lock changes = {0};
    struct lock_result result = {
        .file = argv[2], .gpu = argv[3], .arch = "sm_90", .toolkit = argv[4]};
    strvec_push(&arena, &result.flags, argv[5]);
    VEC_PUSH(&arena, &changes.results, result);
    bool ok = lock_update(&arena, argv[1], &changes, &error);
    if (!ok) fprintf(stderr, "%s\n", error.message);
    arena_release(&arena);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
