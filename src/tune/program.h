// The subject of `--autotune FILE...`: a program that one nvcc command builds.
#pragma once

#include "tune/tuner.h"

extern const struct subject program_subject;
