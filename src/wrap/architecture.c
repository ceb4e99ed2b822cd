// Which architectures a command builds: the cards' when it names none, and in place of removed
// ones.
#include "nvcc/targets.h"
#include "wrap/planner.h"

#include <string.h>

// Independent thread scheduling arrived with this architecture.
enum { VOLTA = 70 };

// Architectures that some toolkit has had and a later one has not. Any other name that the
// toolkit lacks is a mistake or too new, and nvcc says so itself.
static const int retired[] = {10, 11, 12, 13, 20, 21, 30, 32, 35, 37,
                              50, 52, 53, 60, 61, 62, 70, 72, 101};

// A compute capability that the build should run on.
struct goal {
    int capability;
    const char *origin;
};

struct goals {
    VEC(struct goal) list;
};

static bool is_removed(const struct toolkit *toolkit, int number) {
    for (size_t i = 0; i < COUNT_OF(retired); i++) {
        if (retired[i] == number) return !toolkit_supports(toolkit, number);
    }
    return false;
}

static struct goals find_goals(const struct planner *planner) {
    struct arena *arena = planner->arena;
    const struct setting *named = planner_setting(planner, KEY_PROFILE);
    struct goals goals = {0};
    if (named->value) {
        VEC_EACH (number, &planner->plan->profile.architectures)
            VEC_PUSH(arena, &goals.list, (struct goal){*number, planner_describe(planner, named)});
        return goals;
    }
    VEC_EACH (card, &planner->plan->cards.list)
        VEC_PUSH(
            arena, &goals.list,
            (struct goal){card->capability, arena_printf(arena, "the installed %s", card->name)});
    return goals;
}

// The newest architecture of the toolkit that the capability can run, or 0.
static int nearest_supported(const struct toolkit *toolkit, int capability) {
    int nearest = toolkit->architectures.count ? 0 : capability;
    VEC_EACH (number, &toolkit->architectures) {
        if (*number <= capability) nearest = *number;
    }
    return nearest;
}

static bool covers(const struct targets *targets, int capability) {
    VEC_EACH (target, &targets->list) {
        if (architecture_runs_on(target->code, capability)) return true;
    }
    return targets->open_ended;
}

static bool refuse_too_old(const struct planner *planner, const struct goal *goal) {
    const struct toolkit *toolkit = &planner->plan->toolkit;
    error_format(planner->error, "%s is sm_%d, and CUDA %s starts at sm_%d", goal->origin,
                 goal->capability, toolkit->version, toolkit->architectures.items[0]);
    return error_hint(planner->error, "install %s, and set CUDA_HOME or NVCC_TUNED_NVCC to it",
                      goal->capability >= 50 ? "a CUDA 12 toolkit"
                                             : "an older toolkit that supports the card");
}

// What to build for the goals that `kept` does not cover, each architecture once. A goal that is
// too old for the toolkit is left out.
static struct goals find_builds(struct planner *planner, const struct goals *goals,
                                const struct targets *kept) {
    const struct toolkit *toolkit = &planner->plan->toolkit;
    struct goals builds = {0};
    VEC_EACH (goal, &goals->list) {
        struct goal build = {nearest_supported(toolkit, goal->capability), goal->origin};
        bool needed = build.capability && !covers(kept, goal->capability);
        VEC_EACH (other, &builds.list) needed = needed && other->capability != build.capability;
        if (build.capability != goal->capability)
            planner_reason(planner, "CUDA %s has no sm_%d for %s", toolkit->version,
                           goal->capability, goal->origin);
        if (needed) VEC_PUSH(planner->arena, &builds.list, build);
    }
    return builds;
}

static bool takes_one_architecture(const struct plan *plan) {
    enum phase phase = plan->summary.phase;
    return phase == PHASE_CUBIN || phase == PHASE_PTX || phase == PHASE_IR ||
           nvcc_args_find(&plan->args, "-dlto") || nvcc_args_find(&plan->args, "-lto");
}

static void add_gencode(struct planner *planner, const char *from, const char *code,
                        const char *why) {
    planner_add(planner, arena_printf(planner->arena, "-gencode=arch=%s,code=%s", from, code), why);
}

// Machine code for each, and PTX for the newest. Returns their names.
static const char *add_builds(struct planner *planner, const struct goals *builds, bool alone) {
    struct arena *arena = planner->arena;
    const struct goal *newest = builds->list.items;
    const struct goal *oldest = builds->list.items;
    VEC_EACH (build, &builds->list) {
        if (build->capability > newest->capability) newest = build;
        if (build->capability < oldest->capability) oldest = build;
    }
    if (alone && (builds->list.count == 1 || takes_one_architecture(planner->plan))) {
        // A cubin is for the first card. Anything else has PTX, and the oldest's runs on them all.
        const struct goal *only =
            planner->plan->summary.phase == PHASE_CUBIN ? builds->list.items : oldest;
        planner_add(planner, arena_printf(arena, "-arch=sm_%d", only->capability), only->origin);
        return arena_printf(arena, "sm_%d", only->capability);
    }
    struct strvec names = {0};
    VEC_EACH (build, &builds->list) {
        const char *from = arena_printf(arena, "compute_%d", build->capability);
        strvec_push(arena, &names, arena_printf(arena, "sm_%d", build->capability));
        add_gencode(planner, from, names.items[names.count - 1], build->origin);
        if (build == newest) add_gencode(planner, from, from, "PTX for newer cards");
    }
    return strvec_join(arena, &names, " and ");
}

static bool add_default(struct planner *planner, const struct goals *goals) {
    if (!goals->list.count) {
        planner_reason(planner, "added no architecture: %s",
                       planner->plan->cards.absence ? planner->plan->cards.absence
                                                    : "the profile has none");
        return true;
    }
    struct goals builds = find_builds(planner, goals, &(struct targets){0});
    if (builds.list.count) {
        add_builds(planner, &builds, true);
        return true;
    }
    refuse_too_old(planner, goals->list.items);
    if (planner_setting(planner, KEY_PROFILE)->value) return false;
    if (plan_compiles(planner->plan) && plan_has_device_code(planner->plan))
        planner_notice(planner, "warning: this build cannot run here: %s; %s",
                       planner->error->message, planner->error->hint);
    return true;
}

// What a command asks for that the toolkit no longer has.
struct legacy {
    struct strvec names;
    VEC(const struct nvcc_arg *) args;
    bool before_volta, all_first_generation;
};

static struct legacy find_legacy(const struct planner *planner, const struct targets *targets) {
    const struct toolkit *toolkit = &planner->plan->toolkit;
    struct legacy legacy = {.all_first_generation = !targets->open_ended, .before_volta = true};
    VEC_EACH (target, &targets->list) {
        legacy.all_first_generation &= target->from.number < 20;
        legacy.before_volta &= target->from.number < VOLTA;
        bool code_removed = is_removed(toolkit, target->code.number);
        if (!code_removed && !is_removed(toolkit, target->from.number)) continue;
        // -arch=sm_60 implies PTX that the user never named.
        bool implied = target->code.ptx && !strstr(target->arg->value, "compute_");
        const char *name = code_removed ? target->code.name : target->from.name;
        if (!implied && !strvec_contains(&legacy.names, name))
            strvec_push(planner->arena, &legacy.names, name);
        VEC_PUSH(planner->arena, &legacy.args, target->arg);
    }
    return legacy;
}

static bool is_legacy_arg(const struct legacy *legacy, const struct nvcc_arg *arg) {
    if (!arg->option || arg->option->family != FAMILY_ARCHITECTURE) return false;
    // All uses of -arch and -code make one request, and go together.
    VEC_EACH (bad, &legacy->args) {
        if (*bad == arg || (!nvcc_arg_is(*bad, "-gencode") && !nvcc_arg_is(arg, "-gencode")))
            return true;
    }
    return false;
}

// Takes out each argument that names a removed architecture, and asks again for what else it named.
static void drop_legacy(struct planner *planner, const struct legacy *legacy,
                        const struct targets *targets) {
    struct arena *arena = planner->arena;
    struct plan *plan = planner->plan;
    struct nvcc_args old = plan->args;
    size_t first_added = planner->first_added;
    plan->args = (struct nvcc_args){0};
    VEC_EACH (arg, &old.list) {
        if (!is_legacy_arg(legacy, arg)) {
            VEC_PUSH(arena, &plan->args.list, *arg);
            continue;
        }
        planner_reason(planner, "dropped %s: not in CUDA %s", nvcc_arg_text(arena, arg),
                       plan->toolkit.version);
        planner->flatten |= arg->holder != NULL;
        planner->first_added -= (size_t)(arg - old.list.items) < first_added;
    }
    VEC_EACH (target, &targets->list) {
        if (!is_legacy_arg(legacy, target->arg) || is_removed(&plan->toolkit, target->code.number))
            continue;
        const char *from = is_removed(&plan->toolkit, target->from.number)
                               ? arena_printf(arena, "compute%s", strchr(target->code.name, '_'))
                               : target->from.name;
        add_gencode(planner, from, target->code.name, "what the dropped flag also asked for");
    }
}

static bool refuse_legacy(const struct planner *planner, const char *removal,
                          const struct goals *goals) {
    const struct setting *policy = planner_setting(planner, KEY_LEGACY_ARCH);
    if (text_equal(policy->value, "error")) {
        error_format(planner->error, "%s", removal);
        return error_hint(planner->error,
                          "name a newer architecture, use an older toolkit, or change %s",
                          planner_describe(planner, policy));
    }
    if (goals->list.count) return refuse_too_old(planner, goals->list.items);
    error_format(planner->error, "%s, and no card or profile says what to build instead", removal);
    return error_hint(planner->error,
                      "set NVCC_TUNED_PROFILE to the card that will run it, such as "
                      "h100 or sm_86 (see --tuned-profiles)");
}

static bool retarget(struct planner *planner, const struct goals *goals,
                     const struct targets *asked, const struct legacy *legacy) {
    struct arena *arena = planner->arena;
    struct plan *plan = planner->plan;
    const char *removal = arena_printf(arena, "CUDA %s has removed %s", plan->toolkit.version,
                                       strvec_join(arena, &legacy->names, ", "));
    if (text_equal(planner_setting(planner, KEY_LEGACY_ARCH)->value, "error"))
        return refuse_legacy(planner, removal, goals);
    drop_legacy(planner, legacy, asked);
    struct targets kept = nvcc_targets(arena, &plan->args);
    struct goals builds = find_builds(planner, goals, &kept);
    bool alone = !kept.list.count && !kept.open_ended;
    if (alone && !builds.list.count) return refuse_legacy(planner, removal, goals);
    const char *instead = "the other architectures";
    if (builds.list.count && (alone || !takes_one_architecture(plan)))
        instead = add_builds(planner, &builds, alone);
    planner->settled = 0;
    planner_settle(planner);

    bool crosses_volta =
        legacy->before_volta && (!builds.list.count || builds.list.items->capability >= VOLTA);
    bool relaxes = legacy->all_first_generation && !(plan->fixed & FAMILY_PRECISION) &&
                   plan_has_device_code(plan);
    planner_notice(planner, "%s; building for %s%s%s", removal, instead,
                   relaxes ? " with precision = sm_1x" : "",
                   crosses_volta ? " (from sm_70 on, warp-synchronous code needs __syncwarp)" : "");
    if (!relaxes) return true;
    bool ok =
        planner_add_precision(planner, "sm_1x", "precision = sm_1x, as a 1.x architecture meant");
    plan->fixed |= FAMILY_PRECISION;
    return ok;
}

static void warn_if_unrunnable(struct planner *planner) {
    const struct plan *plan = planner->plan;
    if (!plan->cards.list.count || !plan_compiles(plan) || !plan_has_device_code(plan) ||
        plan->summary.phase >= PHASE_PTX)
        return;
    struct targets targets = nvcc_targets(planner->arena, &plan->args);
    struct strvec names = {0};
    VEC_EACH (target, &targets.list) {
        if (target->code.ptx && plan->summary.phase == PHASE_CUBIN) continue;
        VEC_EACH (card, &plan->cards.list) {
            if (architecture_runs_on(target->code, card->capability)) return;
        }
        strvec_push(planner->arena, &names, target->code.name);
    }
    if (names.count && !targets.open_ended)
        planner_notice(planner, "warning: this build (%s) cannot run on the installed %s (sm_%d)",
                       strvec_join(planner->arena, &names, ", "), plan->cards.list.items->name,
                       plan->cards.list.items->capability);
}

bool planner_choose_architectures(struct planner *planner) {
    struct plan *plan = planner->plan;
    struct goals goals = find_goals(planner);
    if (plan->summary.families & FAMILY_ARCHITECTURE) {
        struct targets asked = nvcc_targets(planner->arena, &plan->args);
        struct legacy legacy = find_legacy(planner, &asked);
        if (!legacy.args.count)
            planner_reason(planner, "added no architecture: the command sets one");
        else if (!retarget(planner, &goals, &asked, &legacy))
            return false;
    } else if (!add_default(planner, &goals)) {
        return false;
    }
    planner_settle(planner);
    warn_if_unrunnable(planner);
    return true;
}
