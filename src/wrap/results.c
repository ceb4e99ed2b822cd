// Which tuned results hold for a command, and their flags.
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "wrap/planner.h"

#include <sys/stat.h>

static const char advice[] = "run nvcc-tuned --autotune again";

// A build system preprocesses the file as well, and one warning is enough.
static void warn(struct planner *planner, const char *line) {
    struct plan *plan = planner->plan;
    struct strvec *lines = plan->summary.phase < PHASE_PREPROCESS ? &plan->notices : &plan->reasons;
    if (!strvec_contains(lines, line)) strvec_push(planner->arena, lines, line);
}

static bool is_installed(const struct plan *plan, const char *gpu) {
    VEC_EACH (card, &plan->cards.list) {
        if (text_equal(card->name, gpu)) return true;
    }
    return false;
}

static void take_result(struct planner *planner, struct plan_source *source,
                        const struct lock_result *result) {
    if (!text_equal(result->toolkit, planner->plan->toolkit.version)) return;
    VEC_EACH (taken, &source->results) {
        if (text_equal(taken->arch, result->arch)) return;
    }
    VEC_PUSH(planner->arena, &source->results, *result);
    planner_reason(planner, "%s has a result for %s in %s (%.2f times)", source->name, result->gpu,
                   source->lock_path, result->speedup);
}

// An installed card's own result goes before that of another card of the profile.
static void select_results(struct planner *planner, struct plan_source *source,
                           const struct lock *lock) {
    const struct plan *plan = planner->plan;
    VEC_EACH (result, &lock->results) {
        if (is_installed(plan, result->gpu)) take_result(planner, source, result);
    }
    VEC_EACH (result, &lock->results) {
        if (planner_setting(planner, KEY_PROFILE)->value &&
            profile_matches_card(&plan->profile, result->gpu))
            take_result(planner, source, result);
    }
    if (lock->results.count && !source->results.count)
        warn(planner, arena_printf(planner->arena,
                                   "%s was tuned for %s with CUDA %s, so it is built untuned; %s",
                                   source->name, lock->results.items->gpu,
                                   lock->results.items->toolkit, advice));
}

static void read_results(struct planner *planner, struct plan_source *source) {
    struct arena *arena = planner->arena;
    struct plan *plan = planner->plan;
    struct owner_rule rule = {source->path, &plan->notices};
    struct lock lock;
    struct error fault;
    if (!owner_accepts(arena, &rule, source->lock_path)) return;
    planner_watch(planner, source->lock_path);
    if (lock_read_for(arena, source->lock_path, source->lock_name, &lock, &fault))
        select_results(planner, source, &lock);
    else
        warn(planner, arena_printf(arena, "warning: building untuned: %s%s%s%s%s", fault.origin,
                                   *fault.origin ? ": " : "", fault.message,
                                   *fault.hint ? "; " : "", fault.hint));
}

static bool input_holds(const char *path, const char *hash) {
    struct arena scratch = {0};
    struct stat status;
    struct strbuf content;
    struct error ignored;
    bool holds =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        file_read(&scratch, path, FILE_LIMIT_GENERATED, &content, &ignored) &&
        text_equal(hash_format(&scratch, hash_bytes(0, content.text, content.length)), hash);
    arena_release(&scratch);
    return holds;
}

static const struct lock_result *result_with_flags(const struct plan_source *source) {
    VEC_EACH (result, &source->results) {
        if (result->flags.count) return result;
    }
    return NULL;
}

// The flags reach every source of the command, so each must have been measured with them.
static bool was_measured_with(struct arena *arena, const struct plan_source *owner,
                              const struct lock_result *result, const struct plan_source *other) {
    const struct lock_result *own = result_with_flags(other);
    if (own) return text_equal(shell_join(arena, &own->flags), shell_join(arena, &result->flags));
    const char *name = path_relative(arena, owner->lock_directory, other->path);
    VEC_EACH (input, &result->inputs) {
        if (text_equal(input->path, name)) return true;
    }
    return false;
}

// Why the result's flags no longer hold, or NULL.
static const char *staleness(const struct planner *planner, const struct plan_source *source,
                             const struct lock_result *result) {
    struct arena *arena = planner->arena;
    VEC_EACH (input, &result->inputs) {
        if (!input_holds(path_join(arena, source->lock_directory, input->path), input->hash))
            return arena_printf(arena, "%s has changed", input->path);
    }
    VEC_EACH (other, &planner->plan->sources) {
        if (!was_measured_with(arena, source, result, other))
            return arena_printf(arena, "they were not measured with %s", other->name);
    }
    return NULL;
}

// Flags were measured together, so they apply together or not at all.
static const char *add_flags(struct planner *planner, const struct plan_source *source,
                             const struct lock_result *result) {
    struct nvcc_args flags = nvcc_args_parse(planner->arena, &result->flags);
    unsigned forbidden = planner_host_families(planner) | FAMILY_ARCHITECTURE;
    VEC_EACH (flag, &flags.list) {
        unsigned families = nvcc_arg_families(planner->arena, flag) & forbidden;
        const char *objection =
            families ? arena_printf(planner->arena, "the settings decide %s", family_name(families))
                     : planner_objection(planner, flag);
        if (objection) return objection;
    }
    const char *why =
        arena_printf(planner->arena, "tuned for %s (%s)", result->gpu, source->lock_path);
    if (!planner_offer(planner, &result->flags, true, why))
        return arena_strdup(planner->arena, planner->error->message);
    planner_settle(planner);
    return NULL;
}

static void apply_flags(struct planner *planner) {
    const struct plan_source *first = NULL;
    const char *obstacle = NULL;
    VEC_EACH (source, &planner->plan->sources) {
        const struct lock_result *result = result_with_flags(source);
        if (!result || obstacle) continue;
        obstacle = staleness(planner, source, result);
        if (!first || obstacle) first = source;
    }
    if (first && !obstacle) obstacle = add_flags(planner, first, result_with_flags(first));
    if (obstacle)
        warn(planner, arena_printf(planner->arena, "%s is built without its tuned flags: %s; %s",
                                   first->name, obstacle, advice));
}

void planner_add_results(struct planner *planner) {
    if (!planner_wants_results(planner)) {
        const struct setting *results = planner_setting(planner, KEY_RESULTS);
        planner_reason(planner, "withheld any tuned result: %s",
                       planner->plan->summary.debug ? "this is a debug build"
                                                    : planner_describe(planner, results));
        return;
    }
    VEC_EACH (source, &planner->plan->sources) read_results(planner, source);
    apply_flags(planner);
}

bool planner_wants_results(const struct planner *planner) {
    return !planner->plan->summary.debug &&
           text_equal(planner_setting(planner, KEY_RESULTS)->value, "on");
}
