#include "wrap/variants.h"

#include "base/file.h"
#include "base/path.h"
#include "code/source.h"
#include "code/symbol.h"

// One kernel's definition, to be compiled with a guard's facts.
struct assumption {
    const char *identifier;
    struct guard guard;
    bool failed; // the definition was not found
};

// One run of cicc. Until it starts, it takes on further kernels to specialise.
struct variant {
    struct strvec flags;
    bool demote;
    VEC(struct assumption *) assumptions;

    bool started, is_baseline, parsed;
    struct job job;
    const char *ptx;
    const char *failure;
    struct ptx_module module;
};

// What one body of a kernel comes from.
struct part {
    struct variant *variant;
    struct assumption *assumption; // NULL unless it is specialised
};

// cicc's stage under other flags, whose files lie in `directory`.
struct flagged_stage {
    const struct stage *cicc;
    const char *directory;
};

struct command variants_plan_command(struct arena *arena, const struct plan *plan) {
    struct command command = {0};
    // CUDA 12 cannot list its stages under -t.
    struct strvec words = nvcc_args_without(arena, &plan->args, "-t", NULL);
    strvec_push(arena, &command.argv, plan->argv.items[0]);
    strvec_append(arena, &command.argv, &words);
    strvec_append(arena, &command.environment, &plan->environment);
    nvcc_flag_variables_unset(arena, &command.environment);
    return command;
}

bool variants_read_baseline(struct variants *variants, struct error *error) {
    return ptx_read(variants->pool->arena,
                    stages_path(variants->pool->arena, variants->stages, variants->ptxas->input),
                    &variants->baseline, error);
}

static const struct flagged_stage *
stage_with_flags(struct variants *variants, const struct strvec *flags, struct error *error) {
    struct arena *arena = variants->pool->arena;
    const char *key = strvec_join(arena, flags, " ");
    struct flagged_stage *flagged = map_get_text(&variants->lines, key);
    if (flagged) return flagged;
    struct command command = variants_plan_command(arena, variants->plan);
    struct strvec words = nvcc_args_without(arena, &variants->plan->args, "-t", "-keep",
                                            "-keep-dir", "-save-temps", "-objtemp", NULL);
    command.directory = variants->stages->setting.directory;
    command.argv = (struct strvec){0};
    strvec_push(arena, &command.argv, variants->plan->argv.items[0]);
    strvec_append(arena, &command.argv, &words);
    strvec_append(arena, &command.argv, flags);
    flagged = ARENA_NEW(arena, struct flagged_stage, 1);
    flagged->directory =
        arena_printf(arena, "%s/flags%zu/", variants->directory, variants->lines.count);
    struct stages stages;
    if (!stages_list(arena, &command, flagged->directory, &stages, error)) return NULL;
    const struct stage *ptxas =
        stages_find_ptxas(arena, &stages, variants->ptxas->source, variants->ptxas->arch);
    if (!ptxas) {
        error_format(error, "with %s nvcc makes no machine code", key);
        return NULL;
    }
    flagged->cicc = ptxas->producer;
    map_put_text(arena, &variants->lines, key, flagged);
    return flagged;
}

// Writes the edited source to `path`, and counts the edits.
static bool write_edited(const struct variants *variants, const struct variant *variant,
                         const char *path, size_t *edits, struct error *error) {
    struct arena scratch = {0};
    struct strbuf content;
    bool ok = file_read(
        &scratch,
        stages_path(variants->pool->arena, variants->stages, variants->ptxas->producer->input),
        FILE_LIMIT_GENERATED, &content, error);
    struct span source = {content.text, content.length};
    if (ok && variant->demote)
        *edits += source_demote_literals(&scratch, &source, variants->plan->toolkit.root);
    for (size_t i = 0; ok && i < variant->assumptions.count; i++) {
        struct assumption *assumption = variant->assumptions.items[i];
        assumption->failed =
            !source_assume(&scratch, &source, assumption->identifier, &assumption->guard);
        *edits += !assumption->failed;
    }
    ok = ok && (!*edits || file_write(path, source.text, source.length, error));
    arena_release(&scratch);
    return ok;
}

static bool start(struct variants *variants, size_t number, struct variant *variant,
                  struct error *error) {
    static const char module_id[] = " --module_id_file_name ";
    struct arena *arena = variants->pool->arena;
    const struct stage *baseline = variants->ptxas->producer;
    const char *directory = arena_printf(arena, "%s/variant%zu/", variants->directory, number);
    const char *edited = path_join(arena, directory, "edited.ii");
    size_t edits = 0;
    if (!directory_make(directory, error) ||
        ((variant->demote || variant->assumptions.count) &&
         !write_edited(variants, variant, edited, &edits, error)))
        return false;
    variant->is_baseline = !edits && !variant->flags.count;
    if (variant->is_baseline) return true;
    const struct flagged_stage *flagged = stage_with_flags(variants, &variant->flags, error);
    if (!flagged) return false;
    const char *line = text_replace(arena, flagged->cicc->line, flagged->cicc->input,
                                    edits ? edited : baseline->input);
    // Names in anonymous namespaces come from this file, and must match the baseline's.
    if (strstr(line, module_id) && !strstr(line, " --gen_module_id_file "))
        line = text_replace(arena, line, stage_option(arena, line, module_id),
                            stage_option(arena, baseline->line, module_id));
    variant->ptx = text_replace(arena, flagged->cicc->output, flagged->directory, directory);
    variant->job.command = stages_command(arena, variants->stages,
                                          text_replace(arena, line, flagged->directory, directory));
    pool_add(variants->pool, &variant->job);
    return true;
}

void variants_start(struct variants *variants) {
    for (size_t i = 0; i < variants->list.count; i++) {
        struct variant *variant = variants->list.items[i];
        struct error error;
        if (!variant->started && !start(variants, i, variant, &error))
            variant->failure = arena_strdup(variants->pool->arena, error.message);
        variant->started = true;
    }
}

// Instances of a template share their definition, so each needs a run of its own.
static bool can_take_on(struct arena *scratch, const struct variant *variant,
                        const struct variant *wanted, const char *identifier) {
    bool fits = !variant->started && variant->assumptions.count &&
                variant->demote == wanted->demote &&
                text_equal(strvec_join(scratch, &variant->flags, " "),
                           strvec_join(scratch, &wanted->flags, " "));
    VEC_EACH (assumption, &variant->assumptions)
        fits &= !text_equal((*assumption)->identifier, identifier);
    return fits;
}

static const struct part *find_part(struct variants *variants, const char *kernel,
                                    const struct recipe *recipe, const struct guard *guard,
                                    bool with_lines, struct arena *scratch) {
    struct arena *arena = variants->pool->arena;
    struct variant wanted = {.flags = recipe_flags(scratch, recipe, IN_FRONT_END),
                             .demote = recipe->values[KNOB_FLOAT_LITERALS] != NULL};
    if (with_lines) strvec_push(scratch, &wanted.flags, "-lineinfo");
    const char *identifier = guard ? symbol_identifier(scratch, kernel) : NULL;
    if (!identifier) identifier = "";
    const char *key =
        arena_printf(scratch, "%s|%d|%s|%s", strvec_join(scratch, &wanted.flags, " "),
                     wanted.demote, identifier, guard ? guard_format(scratch, guard) : "");
    struct part *part = map_get_text(&variants->parts, key);
    if (part) return part;
    part = ARENA_NEW(arena, struct part, 1);
    map_put_text(arena, &variants->parts, arena_strdup(arena, key), part);
    VEC_EACH (variant, &variants->list) {
        if (guard && !part->variant && can_take_on(scratch, *variant, &wanted, identifier))
            part->variant = *variant;
    }
    if (!part->variant) {
        part->variant = ARENA_NEW(arena, struct variant, 1);
        *part->variant = (struct variant){.demote = wanted.demote};
        VEC_EACH (flag, &wanted.flags)
            strvec_push(arena, &part->variant->flags, arena_strdup(arena, *flag));
        part->variant->started = part->variant->is_baseline =
            !with_lines && !recipe_uses_stage(recipe, IN_FRONT_END);
        VEC_PUSH(arena, &variants->list, part->variant);
    }
    if (!guard) return part;
    part->assumption = ARENA_NEW(arena, struct assumption, 1);
    *part->assumption = (struct assumption){arena_strdup(arena, identifier), *guard, false};
    VEC_PUSH(arena, &part->variant->assumptions, part->assumption);
    return part;
}

static enum readiness collect(struct variants *variants, const struct part *part,
                              const struct ptx_module **module, struct error *error) {
    struct arena *arena = variants->pool->arena;
    struct variant *variant = part->variant;
    if (variant->job.finished && !variant->parsed && !variant->failure) {
        variant->parsed = job_succeeded(&variant->job)
                              ? ptx_read(arena, variant->ptx, &variant->module, error)
                              : job_error(&variant->job, "cicc", error);
        if (!variant->parsed) variant->failure = arena_strdup(arena, error->message);
    }
    *module = variant->is_baseline ? &variants->baseline : &variant->module;
    if (variant->failure || (part->assumption && part->assumption->failed)) {
        error_format(error, "%s",
                     variant->failure ? variant->failure
                                      : "the kernel's definition was not found in the source");
        return VARIANTS_FAILED;
    }
    return variant->parsed || variant->is_baseline ? VARIANTS_READY : VARIANTS_PENDING;
}

enum readiness variants_gather(struct variants *variants, const char *kernel,
                               struct kernel_rewrite *rewrite, bool urgent, struct error *error) {
    const struct recipe *recipe = &rewrite->recipe;
    struct arena scratch = {0};
    if (!rewrite->sources)
        rewrite->sources =
            ARENA_NEW(variants->pool->arena, const struct ptx_module *, recipe->guards.count + 1);
    enum readiness all = VARIANTS_READY;
    for (size_t i = 0; i <= recipe->guards.count && all != VARIANTS_FAILED; i++) {
        const struct guard *guard = i < recipe->guards.count && recipe_specialises_early(recipe)
                                        ? &recipe->guards.items[i]
                                        : NULL;
        const struct part *part =
            find_part(variants, kernel, recipe, guard, guard != NULL, &scratch);
        part->variant->job.urgent |= urgent;
        enum readiness one = collect(variants, part, &rewrite->sources[i], error);
        if (one != VARIANTS_READY) all = one;
    }
    arena_release(&scratch);
    return all;
}

enum readiness variants_general_with_lines(struct variants *variants, const struct recipe *recipe,
                                           const struct ptx_module **module, struct error *error) {
    struct arena scratch = {0};
    const struct part *part = find_part(variants, "", recipe, NULL, true, &scratch);
    arena_release(&scratch);
    part->variant->job.urgent = true;
    return collect(variants, part, module, error);
}

void variants_cancel(struct variants *variants) {
    // Last first, so that cancelling one job does not start the next.
    for (size_t i = variants->list.count; i-- > 0;) {
        struct job *job = &variants->list.items[i]->job;
        if (job->command.argv.count) pool_cancel(variants->pool, job);
    }
}

const char *variants_ptxas_line(struct arena *arena, const struct variants *variants,
                                const char *ptx, const struct strvec *flags) {
    const struct stage *ptxas = variants->ptxas;
    const char *line = text_replace(arena, ptxas->line, arena_printf(arena, "\"%s\"", ptxas->input),
                                    arena_printf(arena, "\"%s\"", ptx));
    return arena_printf(arena, "%s %s", line, shell_join(arena, flags));
}

unsigned variants_closed_topics(const struct plan *plan) {
    static const struct {
        unsigned family;
        enum knob_topic topic;
    } topics[] = {
        {FAMILY_PRECISION, TOPIC_PRECISION},
        {FAMILY_REGISTERS, TOPIC_REGISTERS},
        {FAMILY_CACHE_POLICY, TOPIC_CACHE},
        {FAMILY_PTXAS_LEVEL, TOPIC_PTXAS_LEVEL},
        {FAMILY_REGISTER_USAGE, TOPIC_REGISTER_USAGE},
    };
    // A device link rejects a kernel that calls a function with more registers than it may have,
    // and these options reach functions that other files call.
    unsigned closed =
        plan->summary.relocatable ? 1U << TOPIC_PTXAS_LEVEL | 1U << TOPIC_REGISTER_USAGE : 0;
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        closed |= plan->fixed & topics[i].family ? 1U << topics[i].topic : 0;
    return closed;
}
