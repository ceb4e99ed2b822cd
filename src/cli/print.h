// Our lines on standard error. Each starts with "nvcc-tuned:".
#pragma once

#include "base/error.h"
#include "base/vec.h"

// Prints the origin, the message and the hint. Returns EXIT_FAILURE, for main to return.
int print_error(const struct error *error);
void print_lines(const struct strvec *lines);
