// launcher CUBIN TALLY CALL...: runs bare kernels for the tuner.
#include "tune/bare/launcher.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static struct arena arena;
    struct strvec calls = {0};
    struct error error = {.message = "usage: launcher CUBIN TALLY CALL..."};
    for (int i = 3; i < argc; i++) strvec_push(&arena, &calls, argv[i]);
    if (calls.count && launcher_run(&arena, argv[1], argv[2], &calls, &error)) return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
