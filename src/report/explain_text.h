// The sentences that the terminal and the page share about an explanation.
#pragma once

#include "explain/explanation.h"

// One measure of a kernel in each of two builds.
struct contrast_row {
    const char *name, *ours, *theirs;
};

struct contrast_rows {
    struct contrast_row *items;
    size_t count, capacity;
};

// Such as "2 findings. First: volatile memory accesses, at a.cu:8."
const char *findings_answer(struct arena *arena, const struct build_facts *build);
// Such as "sm_90 code for H100, CUDA 13.0.88, with -O3".
const char *build_describe(struct arena *arena, const struct build_facts *build);
// Its first few sites, and the kernels that it is in.
const char *finding_place(struct arena *arena, const struct finding *finding);
const char *finding_cost(struct arena *arena, const struct finding *finding);
// Such as "50% (registers)".
const char *occupancy_describe(struct arena *arena, const struct occupancy *occupancy);

const char *comparison_answer(struct arena *arena, const struct comparison *comparison);
const char *cause_describe(struct arena *arena, const struct cause *cause);
// The measures that differ, after the main ones. Both builds must have the kernel.
struct contrast_rows pair_rows(struct arena *arena, const struct kernel_pair *pair);
extern const char pair_rows_legend[];
// What to say of a pair in place of rows, or NULL if it has them.
const char *pair_remark(const struct kernel_pair *pair);
const struct kernel_facts *pair_kernel(const struct kernel_pair *pair);
// Those of both builds, each once.
struct strvec explanation_notes(struct arena *arena, const struct explanation *explanation);
// The comparison's answer if there is one, else the findings'.
const char *explanation_answer(struct arena *arena, const struct explanation *explanation);
