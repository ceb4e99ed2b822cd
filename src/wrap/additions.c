// Adding flags without overruling anything stronger.
#include "nvcc/trust.h"
#include "wrap/planner.h"

#include <string.h>

enum { FLAG_LIMIT = 1024 };

static const unsigned optimising_families = FAMILY_HOST_OPTIMISATION | FAMILY_HOST_CPU |
                                            FAMILY_REGISTERS | FAMILY_PTXAS_LEVEL |
                                            FAMILY_CACHE_POLICY | FAMILY_REGISTER_USAGE;

const char *planner_describe(const struct planner *planner, const struct setting *setting) {
    return arena_printf(planner->arena, "%s = %s (%s)", setting->key, setting->value,
                        setting->origin ? setting->origin : "the default");
}

void planner_settle(struct planner *planner) {
    struct plan *plan = planner->plan;
    if (planner->settled != plan->args.list.count)
        plan->summary = nvcc_summarise(planner->arena, &plan->args);
    planner->settled = plan->args.list.count;
}

static void add_arg(struct planner *planner, const struct nvcc_arg *arg, const char *why) {
    VEC_PUSH(planner->arena, &planner->plan->args.list, *arg);
    planner_reason(planner, "added %s: %s", nvcc_arg_text(planner->arena, arg), why);
}

void planner_add(struct planner *planner, const char *word, const char *why) {
    struct nvcc_arg arg = {.word = word};
    arg.option = nvcc_option_find(word, &arg.value);
    add_arg(planner, &arg, why);
}

static struct strvec macros_of(struct arena *arena, const struct nvcc_arg *arg) {
    struct strvec names = {0};
    if (nvcc_arg_is(arg, "-D") || nvcc_arg_is(arg, "-U")) {
        names = nvcc_list_items(arena, arg->value);
    } else if (nvcc_arg_is(arg, "-Xcompiler")) {
        struct strvec words = nvcc_arg_forwarded(arena, arg);
        VEC_EACH (word, &words) {
            if (text_starts_with(*word, "-D") || text_starts_with(*word, "-U"))
                strvec_push(arena, &names, *word + 2);
        }
    }
    VEC_EACH (name, &names) *name = arena_copy(arena, *name, strcspn(*name, "=("));
    return names;
}

// What `stronger` has already decided of what `arg` would, or NULL.
static const char *overlap(struct arena *arena, const struct nvcc_arg *stronger,
                           const struct nvcc_arg *arg, unsigned families,
                           const struct strvec *macros) {
    unsigned shared = families ? families & nvcc_arg_families(arena, stronger) : 0;
    if (shared) return family_name(shared);
    if (arg->option && arg->option == stronger->option && arg->option->kind != OPTION_LIST)
        return "that option";
    if (!macros->count) return NULL;
    struct strvec defined = macros_of(arena, stronger);
    VEC_EACH (name, &defined) {
        if (strvec_contains(macros, *name)) return "that macro";
    }
    return NULL;
}

const char *planner_objection(const struct planner *planner, const struct nvcc_arg *arg) {
    struct arena *arena = planner->arena;
    const struct plan *plan = planner->plan;
    unsigned families = nvcc_arg_families(arena, arg);
    struct strvec macros = macros_of(arena, arg);
    for (size_t i = 0; i < planner->settled; i++) {
        const struct nvcc_arg *stronger = &plan->args.list.items[i];
        const char *what =
            overlap(arena, stronger, arg, families & plan->summary.families, &macros);
        if (!what) continue;
        const char *place =
            i < planner->first_added ? "on the command line" : "from a stronger setting";
        return arena_printf(arena, "%s %s%s sets %s", nvcc_arg_text(arena, stronger),
                            stronger->holder ? "in " : "",
                            stronger->holder ? stronger->holder : place, what);
    }
    if (families & plan->fixed)
        return arena_printf(arena, "a stronger setting decides %s",
                            family_name(families & plan->fixed));
    return plan->summary.debug && families & optimising_families ? "this is a debug build" : NULL;
}

static void offer_whole(struct planner *planner, const struct nvcc_arg *arg, const char *why) {
    const char *reason = planner_objection(planner, arg);
    if (!reason)
        add_arg(planner, arg, why);
    else
        planner_reason(planner, "withheld %s of %s: %s", nvcc_arg_text(planner->arena, arg), why,
                       reason);
}

// Of -Xcompiler -O2,-Wall, only -O2 may have to go.
static void offer_arg(struct planner *planner, const struct nvcc_arg *arg, const char *why) {
    struct arena *arena = planner->arena;
    if ((!nvcc_arg_is(arg, "-Xcompiler") && !nvcc_arg_is(arg, "-Xptxas")) ||
        !planner_objection(planner, arg)) {
        offer_whole(planner, arg, why);
        return;
    }
    struct strvec words = nvcc_arg_forwarded(arena, arg);
    for (size_t i = 0; i < words.count;) {
        const char *value = words.items[i++];
        while (i < words.count && *words.items[i] != '-')
            value = arena_printf(arena, "%s,%s", value, words.items[i++]);
        const char *word = arena_printf(arena, "%s=%s", arg->option->short_name, value);
        offer_whole(planner,
                    &(struct nvcc_arg){.option = arg->option, .value = value, .word = word}, why);
    }
}

bool planner_offer(struct planner *planner, const struct strvec *words, bool from_file,
                   const char *why) {
    planner->offered += words->count;
    if (planner->offered > FLAG_LIMIT)
        return error_set(planner->error, "the settings hold more flags than the limit of %d",
                         FLAG_LIMIT);
    struct nvcc_args args = nvcc_args_parse(planner->arena, words);
    if (args.malformed)
        return error_set(planner->error, "%s needs a value", words->items[words->count - 1]);
    VEC_EACH (arg, &args.list) {
        if (!nvcc_arg_trusted(planner->arena, arg, from_file, planner->error)) return false;
    }
    VEC_EACH (arg, &args.list) offer_arg(planner, arg, why);
    return true;
}
