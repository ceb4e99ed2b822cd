#include "explain/target.h"

#include <string.h>

static bool is_embedded(struct arena *arena, const struct stages *stages, const char *file) {
    const char *image = arena_printf(arena, "file=%s", file);
    VEC_EACH (stage, &stages->list) {
        if (strstr(stage->line, image)) return true;
    }
    return false;
}

struct targets target_list(struct arena *arena, const struct stages *stages) {
    struct targets targets = {0};
    VEC_EACH (stage, &stages->list) {
        const struct stage *cicc = stage->kind == STAGE_PTXAS ? stage->producer : stage;
        if (cicc->kind == STAGE_CICC && is_embedded(arena, stages, stage->output))
            VEC_PUSH(arena, &targets.list,
                     (struct target){.from = architecture_parse(cicc->arch),
                                     .code = architecture_parse(stage->arch)});
    }
    return targets;
}

static enum fit fit_of(const struct target *target, int capability) {
    if (!architecture_runs_on(target->code, capability)) return FIT_NONE;
    return target->code.ptx ? FIT_PTX : FIT_MACHINE_CODE;
}

// Newer is better, then code for exactly this card, then machine code.
static int rank(const struct target *target) {
    return target->code.number * 4 + (target->code.suffix ? 2 : 0) + !target->code.ptx;
}

struct choice target_choose(struct arena *arena, const struct targets *targets, int capability) {
    struct choice choice = {.fit = FIT_NONE, .target = targets->list.items[0]};
    struct strvec names = {0};
    VEC_EACH (target, &targets->list) {
        enum fit fit = fit_of(target, capability);
        strvec_push(arena, &names, target->code.name);
        if (fit < choice.fit || (fit == choice.fit && rank(target) > rank(&choice.target)))
            choice = (struct choice){.fit = fit, .target = *target};
    }
    choice.built = strvec_join(arena, &names, ", ");
    return choice;
}

bool target_optimises_host(struct arena *arena, const struct stages *stages) {
    struct strvec words = {0};
    bool optimises = false;
    nvcc_split_words(arena, stages->list.items[stages->list.count - 1].line, "\"'", &words);
    VEC_EACH (word, &words) {
        if (text_starts_with(*word, "-O")) optimises = !text_equal(*word, "-O0");
    }
    return optimises;
}
