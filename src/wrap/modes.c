// The flags that the `flags`, `precision` and `host` settings stand for.
#include "config/name.h"
#include "wrap/planner.h"

#include <string.h>

#ifdef __FP_FAST_FMA
static const bool host_fuses_by_default = true;
#else
static const bool host_fuses_by_default = false;
#endif

static bool offer_text(struct planner *planner, const char *text, bool from_file, const char *why) {
    struct strvec words = {0};
    if (!nvcc_split_words(planner->arena, text, "\"'", &words))
        return error_set(planner->error, "a quote is not closed in: %.200s", text);
    return planner_offer(planner, &words, from_file, why);
}

// NULL, with an error, if the profile has no such mode.
static const struct profile_entry *find_mode(struct planner *planner, enum key key,
                                             const char *name) {
    const struct profile *profile = &planner->plan->profile;
    const struct profile_table *table = key == KEY_HOST ? &profile->host : &profile->precision;
    struct strvec names = {0};
    size_t index = 0;
    VEC_EACH (entry, table) strvec_push(planner->arena, &names, entry->name);
    if (name_choose(planner->arena, key_definitions[key].name, name, &names, &index,
                    planner->error))
        return &table->items[index];
    setting_blame(planner_setting(planner, key), planner->error);
    return NULL;
}

static bool offer_mode(struct planner *planner, const struct profile_entry *mode, const char *why) {
    if (!offer_text(planner, strvec_join(planner->arena, &mode->words, " "), true, why))
        return error_origin(planner->error, "%s", mode->origin);
    planner_settle(planner);
    return true;
}

bool planner_add_precision(struct planner *planner, const char *mode, const char *why) {
    const struct profile_entry *entry = find_mode(planner, KEY_PRECISION, mode);
    if (!entry) return false;
    if (plan_has_device_code(planner->plan) && !offer_mode(planner, entry, why)) return false;
    if (planner_setting(planner, KEY_PRECISION)->origin) planner->plan->fixed |= FAMILY_PRECISION;
    return true;
}

// The settings from `first` up to `end` have one rank, so none of them overrules another.
static bool add_flags_of_rank(struct planner *planner, const struct setting *first,
                              const struct setting *end) {
    for (const struct setting *flags = first; flags < end; flags++) {
        const char *why = arena_printf(planner->arena, "flags (%s)", flags->origin);
        if (!offer_text(planner, flags->value, flags->directory != NULL, why))
            return setting_blame(flags, planner->error);
    }
    planner_settle(planner);
    return true;
}

// Takes the settings of at least this rank off the list, strongest first.
static bool add_flags_down_to(struct planner *planner, struct setting_list *flags, size_t rank) {
    while (flags->count && flags->items[flags->count - 1].rank >= rank) {
        const struct setting *end = flags->items + flags->count;
        while (flags->count && flags->items[flags->count - 1].rank == end[-1].rank) flags->count--;
        if (!add_flags_of_rank(planner, flags->items + flags->count, end)) return false;
    }
    return true;
}

bool planner_add_settings(struct planner *planner) {
    const struct setting *precision = planner_setting(planner, KEY_PRECISION);
    struct setting_list flags = planner->plan->settings.flags;
    if (!add_flags_down_to(planner, &flags, precision->rank) ||
        !planner_add_precision(planner, precision->value, planner_describe(planner, precision)) ||
        !add_flags_down_to(planner, &flags, 0))
        return false;
    planner->plan->fixed |= planner->plan->summary.families;
    return true;
}

// GCC fuses a multiply and an add only when it optimises, so on a CPU that can, -O3 alone would
// change results. Clang does the same at every level.
static void keep_host_results(struct planner *planner) {
    const struct plan *plan = planner->plan;
    const char *compiler = nvcc_args_value(&plan->args, "-ccbin");
    if (plan->fixed & (FAMILY_HOST_OPTIMISATION | FAMILY_HOST_CONTRACTION) ||
        !(plan->summary.families & FAMILY_HOST_OPTIMISATION) ||
        !(host_fuses_by_default || plan->fixed & FAMILY_HOST_CPU) ||
        (compiler && strstr(compiler, "clang")))
        return;
    planner_add(planner, "-Xcompiler=-ffp-contract=off",
                "optimising for this CPU would otherwise change host results");
    planner_settle(planner);
}

bool planner_add_host(struct planner *planner) {
    const struct setting *host = planner_setting(planner, KEY_HOST);
    const struct profile_entry *mode = find_mode(planner, KEY_HOST, host->value);
    if (!mode) return false;
    if (!planner->plan->sources.count) return true;
    if (!offer_mode(planner, mode, planner_describe(planner, host))) return false;
    if (name_equal(host->value, "safe")) keep_host_results(planner);
    planner->plan->fixed |= planner_host_families(planner);
    return true;
}

unsigned planner_host_families(const struct planner *planner) {
    const char *mode = planner_setting(planner, KEY_HOST)->value;
    if (name_equal(mode, "native")) return 0;
    return FAMILY_HOST_CPU | (name_equal(mode, "safe") ? 0 : FAMILY_HOST_OPTIMISATION);
}
