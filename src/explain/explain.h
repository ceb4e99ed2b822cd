// --explain: compiles the device code, and reads from it why a build may be slow.
#pragma once

#include "explain/explanation.h"
#include "explain/options.h"
#include "explain/subject.h"

// Fills all but `command`.
bool explain(struct arena *arena, const struct explain_options *options,
             struct explanation *explanation, struct error *error);
// The same for commands that have been resolved already.
bool explain_subjects(struct arena *arena, const struct explain_subjects *subjects,
                      struct build_facts *build, struct error *error);
