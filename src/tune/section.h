// The [tune] section of a .nvcctune, which holds options of --autotune.
#pragma once

#include "tune/options.h"

// Reads the command line over the section. If the section decides what is tuned, the working
// directory becomes that of its file.
bool section_read_options(struct arena *arena, const struct strvec *words,
                          struct tune_options *options, struct error *error);
