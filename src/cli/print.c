#include "cli/print.h"

#include <stdio.h>
#include <stdlib.h>

int print_error(const struct error *error) {
    fprintf(stderr, "nvcc-tuned: error: %s%s%s\n", error->origin, *error->origin ? ": " : "",
            error->message);
    if (*error->hint) fprintf(stderr, "nvcc-tuned: hint: %s\n", error->hint);
    return EXIT_FAILURE;
}

void print_lines(const struct strvec *lines) {
    VEC_EACH (line, lines) fprintf(stderr, "nvcc-tuned: %s\n", *line);
}
