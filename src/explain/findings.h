// What in a kernel or a build is likely to cost time, and what to do about it.
#pragma once

#include "explain/explanation.h"

struct finding_definition {
    const char *key; // in JSON
    const char *title;
    const char *fix;
    double gravity; // of one about the build, on the scale of a cause's weight; otherwise 0
};

extern const struct finding_definition finding_definitions[FINDING_KIND_COUNT];

struct kernel_study {
    const struct kernel_facts *facts;
    const struct work *work;
    const struct work *restricted; // the same kernel under -restrict; NULL if that is not known
    const struct hardware *hardware;
};

// Whether compiling the kernel under -restrict could lead to a finding.
bool findings_may_alias(const struct work *work);
// What its spills add to its work, in FP32 operations.
double findings_spill_cost(const struct kernel_facts *facts, const struct hardware *hardware);
// Adds a kernel's findings. One at a line that is already there only gains a kernel.
void findings_add_kernel(struct arena *arena, const struct kernel_study *study,
                         struct findings *findings);
void findings_add_build(struct arena *arena, enum finding_kind kind, const char *file,
                        const char *cost, struct findings *findings);
void findings_sort(struct findings *findings);
const struct finding *findings_find(const struct findings *findings, enum finding_kind kind);
