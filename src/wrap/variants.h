// The PTX that a recipe needs beyond the baseline's: cicc run again on the same preprocessed
// source, with other flags or with edits. The tuner and an ordinary compile both get it here.
#pragma once

#include "code/rewrite.h"
#include "nvcc/stages.h"
#include "wrap/plan.h"

// For one source and architecture. Set the first group of members and zero the rest.
struct variants {
    struct pool *pool;
    const struct plan *plan;
    const struct stages *stages;
    const struct stage *ptxas;
    const char *directory; // for its files

    struct map lines; // cicc's stage for each set of flags
    struct map parts; // where each kind of body comes from, by its description
    VEC(struct variant *) list;
    struct ptx_module baseline;
};

enum readiness { VARIANTS_PENDING, VARIANTS_READY, VARIANTS_FAILED };

// The plan's command with its flags written out, in a form whose stages can be listed.
struct command variants_plan_command(struct arena *arena, const struct plan *plan);
// Reads the baseline's PTX, once its cicc stage has run.
bool variants_read_baseline(struct variants *variants, struct error *error);
// Asks for what the recipe needs for the kernel of this name, and fills `rewrite->sources` once all
// has arrived. What is `urgent` goes ahead in the pool.
enum readiness variants_gather(struct variants *variants, const char *kernel,
                               struct kernel_rewrite *rewrite, bool urgent, struct error *error);
// The same for the recipe's general body with line information, which early bodies always have.
enum readiness variants_general_with_lines(struct variants *variants, const struct recipe *recipe,
                                           const struct ptx_module **module, struct error *error);
// Starts what has been asked for, in as few runs as it can. The baseline's cicc must be ready to
// run.
void variants_start(struct variants *variants);
// Stops the compilations that are still going.
void variants_cancel(struct variants *variants);
// The baseline's ptxas line, reading another file and with more flags.
const char *variants_ptxas_line(struct arena *arena, const struct variants *variants,
                                const char *ptx, const struct strvec *flags);
// The topics that a recipe must leave alone in this build, as a set.
unsigned variants_closed_topics(const struct plan *plan);
