// The subject of `--autotune FILE...`: a program that one nvcc command builds.
#pragma once

#include "tune/tuner.h"

extern const struct subject program_subject;

// The words of an nvcc command, leaving nothing behind but `output`, which may be NULL.
struct strvec program_words(struct tuner *tuner, const struct strvec *given, const char *output);
