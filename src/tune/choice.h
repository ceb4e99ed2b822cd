// Picks each file's ptxas options and each kernel's recipe from the finalists.
#pragma once

#include "tune/tuner.h"

// Sets `chosen` and `fallback` of every kernel. Returns whether anything was chosen.
bool choice_make(struct tuner *tuner);
