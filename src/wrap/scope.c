// Which settings, cards and profile hold for a command.
#include "base/path.h"
#include "config/layers.h"
#include "wrap/planner.h"

struct scope {
    struct layers layers;
    struct settings settings;
    struct profile profile;
    struct strvec gpus; // the names that [gpu] sections may match
};

void planner_watch(struct planner *planner, const char *path) {
    struct strvec *watched = &planner->plan->watched;
    if (!strvec_contains(watched, path)) strvec_push(planner->arena, watched, path);
}

static void note_profile(struct planner *planner, struct scope *scope,
                         const struct profile *profile) {
    strvec_append(planner->arena, &scope->gpus, &profile->lineage);
    VEC_EACH (number, &profile->architectures)
        strvec_push(planner->arena, &scope->gpus, arena_printf(planner->arena, "sm_%d", *number));
    VEC_EACH (path, &profile->files) planner_watch(planner, *path);
}

static bool find_card_profiles(struct planner *planner, struct scope *scope,
                               struct owner_rule *rule) {
    const struct cards *cards = &planner->plan->cards;
    VEC_EACH (card, &cards->list) {
        struct profile profile;
        if (strvec_contains(&scope->gpus, card->name)) continue;
        if (!profile_for_card(planner->arena, card->name, card->capability, rule, &profile,
                              planner->error))
            return false;
        if (card == cards->list.items) scope->profile = profile;
        strvec_push(planner->arena, &scope->gpus, card->name);
        note_profile(planner, scope, &profile);
    }
    return true;
}

static bool find_profile(struct planner *planner, struct scope *scope, struct owner_rule *rule) {
    const struct setting *named = &scope->settings.values[KEY_PROFILE];
    const struct cards *cards = &planner->plan->cards;
    if (!named->value && cards->list.count) return find_card_profiles(planner, scope, rule);
    if (!profile_load(planner->arena, named->value ? named->value : "generic", rule,
                      &scope->profile, planner->error))
        return setting_blame(named, planner->error);
    note_profile(planner, scope, &scope->profile);
    VEC_EACH (card, &cards->list) {
        if (profile_matches_card(&scope->profile, card->name))
            strvec_push(planner->arena, &scope->gpus, card->name);
    }
    return true;
}

// The profile decides which [gpu] sections apply, so the layers are resolved before it and again
// after. `previous` is the scope of the command's previous source, or NULL.
static bool find_scope(struct planner *planner, struct layer_store *store, const char *source,
                       const struct scope *previous, struct scope *scope) {
    struct arena *arena = planner->arena;
    struct owner_rule rule = {source ? source : ".", &planner->plan->notices};
    *scope = (struct scope){0};
    if (!layers_find(arena, store, source, &rule, &scope->layers, planner->error)) return false;
    VEC_EACH (file, &scope->layers.files) planner_watch(planner, (*file)->path);
    scope->settings = layers_resolve(arena, &scope->layers, &scope->gpus);
    if (previous && text_equal(previous->settings.values[KEY_PROFILE].value,
                               scope->settings.values[KEY_PROFILE].value)) {
        scope->profile = previous->profile;
        scope->gpus = previous->gpus;
    } else if (!find_profile(planner, scope, &rule)) {
        return false;
    }
    scope->settings = layers_resolve(arena, &scope->layers, &scope->gpus);
    return true;
}

static bool same_flags(const struct setting_list *a, const struct setting_list *b) {
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        if (!text_equal(a->items[i].value, b->items[i].value)) return false;
    }
    return a->count == b->count;
}

// nvcc gives all the sources of a command the same flags. Precision concerns only device code.
static bool check_agreement(struct planner *planner, const struct plan_source *first,
                            const struct plan_source *source, const struct settings *settings) {
    const struct settings *agreed = &planner->plan->settings;
    for (size_t key = 0; key < KEY_COUNT; key++) {
        bool same = key == KEY_FLAGS
                        ? same_flags(&agreed->flags, &settings->flags)
                        : text_equal(agreed->values[key].value, settings->values[key].value);
        if (same || (key == KEY_PRECISION && !(first->cuda && source->cuda))) continue;
        planner->plan->divided = true;
        error_format(planner->error, "%s and %s have different values of %s", first->name,
                     source->name, key_definitions[key].name);
        return error_hint(planner->error, "compile them in separate commands");
    }
    return true;
}

static void place_lock(struct planner *planner, struct plan_source *source,
                       const struct scope *scope) {
    struct arena *arena = planner->arena;
    const char *trial = scope->settings.values[KEY_LOCK].value;
    source->lock_directory =
        scope->layers.project ? scope->layers.project : path_directory(arena, source->path);
    source->lock_name = path_relative(arena, source->lock_directory, source->path);
    source->lock_path = trial ? path_resolve(arena, trial)
                              : path_join(arena, source->lock_directory, LOCK_FILE_NAME);
}

static void find_sources(struct planner *planner) {
    struct plan *plan = planner->plan;
    const char *forced = nvcc_args_value(&plan->args, "-x");
    VEC_EACH (arg, &plan->args.list) {
        enum language language =
            nvcc_arg_is_input(arg) ? nvcc_input_language(arg->word, forced) : LANGUAGE_NONE;
        if (language == LANGUAGE_NONE) continue;
        VEC_PUSH(planner->arena, &plan->sources,
                 (struct plan_source){.name = arg->word,
                                      .path = path_resolve(planner->arena, arg->word),
                                      .cuda = language == LANGUAGE_CUDA});
    }
}

static void adopt(struct plan *plan, const struct scope *scope) {
    plan->settings = scope->settings;
    plan->profile = scope->profile;
}

bool planner_find_scope(struct planner *planner, const struct setting_list *given) {
    struct plan *plan = planner->plan;
    struct layer_store store = {.given = *given};
    struct scope scope = {0};
    plan->cards = cards_find(planner->arena);
    if (!planner->adds_nothing) find_sources(planner);
    if (!plan->sources.count) {
        if (!find_scope(planner, &store, NULL, NULL, &scope)) return false;
        adopt(plan, &scope);
    }
    const struct plan_source *leader = NULL; // the source whose settings the plan holds
    VEC_EACH (source, &plan->sources) {
        struct scope previous = scope;
        if (!find_scope(planner, &store, source->path, leader ? &previous : NULL, &scope) ||
            (leader && !check_agreement(planner, leader, source, &scope.settings)))
            return false;
        place_lock(planner, source, &scope);
        if (leader && (leader->cuda || !source->cuda)) continue;
        leader = source;
        adopt(plan, &scope);
    }
    return true;
}
