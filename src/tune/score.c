#include "tune/score.h"

static const double costliest_miss = 1.02;
static const double least_merit = 1.005;

// What each complication must earn.
static const double price_of_a_knob = 0.002;
static const double price_of_early = 0.004;        // another run of cicc in every compile
static const double price_of_file_options = 0.005; // they reach other kernels
static const double price_of_changed_results = 0.01;

// Noise must not change a stored result.
static const double credit_of_an_incumbent = 0.02;

static double weight_at(const struct kernel *kernel, size_t stop) {
    return stop < kernel->plan.stops.count ? kernel->plan.stops.items[stop].weight : 1;
}

double score_speedup(const struct candidate *candidate) {
    const struct code *baseline = candidate->kernel->candidates.items[0]->code;
    double before = 0;
    double after = 0;
    for (size_t stop = 0; candidate->code && stop < MOST_STOPS; stop++) {
        double ours = stats_median(&candidate->code->at[stop].samples);
        double theirs = stats_median(&baseline->at[stop].samples);
        if (ours <= 0 || theirs <= 0) continue;
        before += weight_at(candidate->kernel, stop);
        after += weight_at(candidate->kernel, stop) * ours / theirs;
    }
    return after > 0 ? before / after : 0;
}

struct difference score_difference(const struct candidate *candidate) {
    struct difference worst = {0};
    for (size_t stop = 0; candidate->code && stop < MOST_STOPS; stop++)
        difference_merge(&worst, candidate->code->at[stop].difference);
    return worst;
}

bool score_allowed(const struct candidate *candidate) {
    const struct recipe *recipe = &candidate->rewrite.recipe;
    struct difference difference = score_difference(candidate);
    return candidate->code && !candidate->code->failure && candidate->code->at[0].checked &&
           !recipe->never_taken && difference.deviation <= DEVIATION_TOLERATED &&
           difference.absolute <= candidate->kernel->error_ceiling &&
           !(candidate->topics & candidate->kernel->barred_topics);
}

bool score_misses_badly(const struct candidate *candidate) {
    const struct candidate *miss = candidate->code ? candidate->code->miss : NULL;
    if (!miss || miss->state < CANDIDATE_BUILT || miss->state == CANDIDATE_ABANDONED) return false;
    if (!miss->code || miss->code->failure ||
        score_difference(miss).deviation > DEVIATION_TOLERATED)
        return true;
    return miss->code->at[0].checked && score_speedup(miss) * costliest_miss < 1;
}

double score_merit(const struct candidate *candidate) {
    const struct recipe *recipe = &candidate->rewrite.recipe;
    double price = price_of_a_knob * (double)recipe_knob_count(recipe);
    if (recipe_specialises_early(recipe)) price += price_of_early;
    if (recipe_uses_stage(recipe, IN_PTXAS)) price += price_of_file_options;
    if (candidate->topics & TOPICS_THAT_CHANGE_RESULTS) price += price_of_changed_results;
    if (candidate->kernel->incumbent_speedup > 0 &&
        candidate == candidate->kernel->candidates.items[1])
        price -= credit_of_an_incumbent;
    return score_speedup(candidate) * (1 - price);
}

bool score_incumbent_holds(const struct kernel *kernel) {
    if (kernel->incumbent_speedup <= 0 || kernel->candidates.count < 2) return true;
    const struct candidate *incumbent = kernel->candidates.items[1];
    return score_allowed(incumbent) && score_speedup(incumbent) * (1 + credit_of_an_incumbent) >=
                                           (1 + kernel->incumbent_speedup) / 2;
}

bool score_is_gain(const struct candidate *candidate) {
    return score_merit(candidate) >= least_merit;
}

static bool is_proven(const struct candidate *candidate) {
    for (size_t stop = 0; stop < MOST_STOPS; stop++) {
        if (candidate->kernel->stops[stop] == STOP_SERVED && !candidate->code->at[stop].checked)
            return false;
    }
    return candidate->finalist &&
           (!candidate->rewrite.recipe.guards.count ||
            (candidate->code->miss && score_speedup(candidate->code->miss) > 0));
}

static bool meets(const struct candidate *candidate, const struct demand *demand) {
    const struct recipe *recipe = &candidate->rewrite.recipe;
    return score_allowed(candidate) && (demand->any_miss || !score_misses_badly(candidate)) &&
           (!demand->options || recipe_same_stage(recipe, demand->options, IN_PTXAS)) &&
           !(candidate->topics & demand->without_topics) &&
           !(demand->unspecialised && recipe->guards.count) &&
           !(demand->identical && score_difference(candidate).deviation != DEVIATION_NONE) &&
           (!demand->proven || is_proven(candidate));
}

static bool has_code(const struct candidates *candidates, const struct code *code) {
    VEC_EACH (candidate, candidates) {
        if ((*candidate)->code == code) return true;
    }
    return false;
}

struct candidates score_best(struct arena *arena, const struct kernel *kernel, struct demand demand,
                             size_t most) {
    struct candidates best = {0};
    while (best.count < most) {
        struct candidate *next = NULL;
        double merit = 0;
        VEC_EACH (candidate, &kernel->candidates) {
            if (score_merit(*candidate) <= merit || !meets(*candidate, &demand) ||
                has_code(&best, (*candidate)->code))
                continue;
            next = *candidate;
            merit = score_merit(next);
        }
        if (!next) break;
        VEC_PUSH(arena, &best, next);
    }
    return best;
}
