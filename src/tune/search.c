#include "tune/search.h"

#include "tune/candidates.h"
#include "tune/history.h"
#include "tune/score.h"
#include "tune/space.h"

enum {
    MOST_GENERATIONS = 4,
    BEAM = 4,
    FINALISTS = 4,
    CONTENDERS = 10,
    MOST_VETTED = 200,
    SETTLING_ROUNDS = 3,
    FINAL_ROUNDS = 9
};

// The shares of a kernel's time by which screening and combining must be over.
static const double screening_share = 0.4;
static const double combining_share = 0.75;
// A change matters, and another generation is worth it, if it gains this.
static const double noticeable_gain = 1.007;
static const double close_call = 0.05;

struct search {
    struct judge *judge;
    struct tuner *tuner;
    struct kernel *kernel;
    const char *step; // for the progress line
    double deadline;  // of the present phase
    double end;
    bool raced;               // the present race has had a round
    double best, best_costly; // merits before the latest generation
};

static struct measurement *measurement_of(const struct search *search,
                                          const struct candidate *candidate) {
    return &candidate->code->at[search->judge->stop];
}

static bool is_settled(const struct search *search, const struct candidate *candidate) {
    return candidate->state > CANDIDATE_BUILT ||
           (candidate->code &&
            (candidate->code->failure || measurement_of(search, candidate)->checked));
}

static bool may_go_on(const struct search *search) {
    return !search->judge->lost && clock_seconds() < search->deadline;
}

// Checks each candidate as soon as it is built, earliest in the list first, while others compile.
static void evaluate(struct search *search, const struct candidates *list) {
    struct tuner *tuner = search->tuner;
    for (bool waiting = true; waiting && may_go_on(search);) {
        struct candidate *next = NULL;
        waiting = false;
        candidates_advance(tuner);
        VEC_EACH (candidate, list) {
            if (is_settled(search, *candidate)) continue;
            waiting = true;
            if ((*candidate)->code && search->judge->ready(search->judge, *candidate) && !next)
                next = *candidate;
        }
        tuner_report(tuner, search->step, tuner->search_seconds + search->end - clock_seconds());
        if (next)
            search->judge->check(search->judge, next);
        else if (waiting)
            pool_step(&tuner->pool, -1, search->deadline - clock_seconds());
    }
}

static bool time_round(void *context, const struct entrant *entrants, size_t count, double *times) {
    struct search *search = context;
    if (search->judge->lost || (search->raced && !may_go_on(search))) return false;
    search->raced = true;
    return search->judge->time(search->judge, entrants, count, times);
}

static void add_entrant(const struct search *search, struct race *race,
                        struct candidate *candidate) {
    if (!candidate->code || candidate->code->failure || !measurement_of(search, candidate)->checked)
        return;
    struct samples *samples = &measurement_of(search, candidate)->samples;
    for (size_t i = 0; i < race->count; i++) {
        if (race->entrants[i].samples == samples) return;
    }
    race->entrants[race->count++] = (struct entrant){candidate, samples};
}

// The samples that got a candidate here flatter it, so a `fresh` race replaces them.
static void race_against_baseline(struct search *search, const struct candidates *list,
                                  size_t rounds, bool fresh) {
    struct arena *arena = search->tuner->arena;
    struct race race = {.entrants = ARENA_NEW(arena, struct entrant, list->count + 1),
                        .rounds = rounds,
                        .time = time_round,
                        .context = search};
    add_entrant(search, &race, search->kernel->candidates.items[0]);
    VEC_EACH (candidate, list) add_entrant(search, &race, *candidate);
    if (race.count < 2 || !may_go_on(search)) return;
    size_t *before = ARENA_NEW(arena, size_t, race.count);
    struct entrant *entered =
        (void *)arena_copy(arena, race.entrants, race.count * sizeof *entered);
    for (size_t i = 0; i < race.count; i++) before[i] = entered[i].samples->count;
    search->raced = false;
    race_run(arena, &race);
    for (size_t i = 0; fresh && i < race.count; i++) {
        struct samples *samples = entered[i].samples;
        if (samples->count > before[i])
            *samples = (struct samples){samples->items + before[i], samples->count - before[i],
                                        samples->capacity - before[i]};
    }
}

static void add_all(struct arena *arena, struct candidates *list, struct candidates more) {
    VEC_EACH (candidate, &more) VEC_PUSH(arena, list, *candidate);
}

// The best overall, and the best of each kind that a later decision may have to fall back on.
static struct candidates leaders(const struct search *search, size_t overall) {
    static const struct recipe no_options;
    const struct demand kinds[] = {
        {.options = &no_options},
        {.unspecialised = true},
        {.without_topics = 1U << TOPIC_CACHE},
        {.without_topics = TOPICS_THAT_CHANGE_RESULTS, .identical = true},
        {.without_topics = TOPICS_THAT_CHANGE_RESULTS, .identical = true, .options = &no_options},
    };
    struct arena *arena = search->tuner->arena;
    struct candidates list = score_best(arena, search->kernel, (struct demand){0}, overall);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        add_all(arena, &list, score_best(arena, search->kernel, kinds[i], 1));
    return list;
}

static double best_merit(const struct search *search) {
    struct candidates best =
        score_best(search->tuner->arena, search->kernel, (struct demand){0}, 1);
    return best.count ? score_merit(best.items[0]) : 0;
}

// The fastest candidate, if it is well ahead but costs too much on a miss. One more change may cure
// that.
static struct candidate *costly_leader(const struct search *search) {
    struct candidates best =
        score_best(search->tuner->arena, search->kernel, (struct demand){.any_miss = true}, 1);
    return best.count && score_merit(best.items[0]) > best_merit(search) * (1 + close_call)
               ? best.items[0]
               : NULL;
}

// Whether there has been progress since the last call.
static bool has_advanced(struct search *search) {
    const struct candidate *leader = costly_leader(search);
    double best = best_merit(search);
    double costly = leader ? score_merit(leader) : 0;
    bool advanced =
        best >= search->best * noticeable_gain || costly > search->best_costly * noticeable_gain;
    search->best = best;
    search->best_costly = costly;
    return advanced;
}

static void propose(struct tuner *tuner, struct kernel *kernel, struct recipe recipe,
                    struct candidates *list) {
    VEC_PUSH(tuner->arena, list, candidates_propose(tuner, kernel, &recipe));
}

// The baseline and each move alone. Division and square root often gain only together, so those are
// also tried that way.
static struct recipes list_singles(struct arena *arena, const struct moves *moves) {
    struct recipes recipes = {0};
    struct recipe approximate = {0};
    VEC_PUSH(arena, &recipes, (struct recipe){0});
    VEC_EACH (move, moves) {
        VEC_PUSH(arena, &recipes, space_apply((struct recipe){0}, move));
        if (move->knob != KNOB_APPROXIMATE_DIV && move->knob != KNOB_APPROXIMATE_SQRT &&
            move->knob != KNOB_FLUSH_TO_ZERO)
            continue;
        approximate = space_apply(approximate, move);
        VEC_PUSH(arena, &recipes, approximate);
    }
    return recipes;
}

static struct candidates propose_singles(struct tuner *tuner, struct kernel *kernel,
                                         const struct moves *moves) {
    struct candidates list = {0};
    struct recipes recipes =
        kernel->recalled.count ? kernel->recalled : list_singles(tuner->arena, moves);
    VEC_EACH (recipe, &recipes) propose(tuner, kernel, *recipe, &list);
    return list;
}

void search_propose_singles(struct tuner *tuner, struct kernel *kernel) {
    struct moves moves = space_moves(tuner->arena, &tuner->plan->profile, kernel);
    propose_singles(tuner, kernel, &moves);
}

void search_prefetch(struct tuner *tuner, struct unit *unit) {
    for (size_t k = 0; k < unit->kernels.count && !tuner->options->placebo; k++) {
        struct arena scratch = {0};
        struct kernel *kernel = unit->kernels.items[k];
        struct moves moves = space_moves(&scratch, &tuner->plan->profile, kernel);
        struct recipes recipes = list_singles(&scratch, &moves);
        struct error reported_later;
        VEC_EACH (recipe, &recipes) {
            if (recipe_uses_stage(recipe, IN_FRONT_END))
                variants_gather(&unit->variants, kernel->name,
                                &(struct kernel_rewrite){.recipe = *recipe}, false,
                                &reported_later);
        }
        arena_release(&scratch);
    }
    variants_start(&unit->variants);
}

// What the move gains by itself, if that is allowed.
static double gain_alone(const struct search *search, const struct move *move) {
    struct recipe recipe = space_apply((struct recipe){0}, move);
    const struct candidate *single = candidates_propose(search->tuner, search->kernel, &recipe);
    return score_allowed(single) ? score_speedup(single) : 0;
}

struct ranked_move {
    const struct move *move;
    double gain;
};

// Each leader with one more change, the changes that did best alone first. A change that costs a
// run of cicc, or can make a launch far slower, must have mattered alone. The others may matter
// only on changed code.
static struct candidates next_generation(struct search *search, const struct moves *moves) {
    struct tuner *tuner = search->tuner;
    struct candidates parents = leaders(search, BEAM);
    struct candidate *costly = costly_leader(search);
    struct candidates list = {0};
    VEC(struct ranked_move) ranked = {0};
    if (costly) VEC_PUSH(tuner->arena, &parents, costly);
    VEC_EACH (move, moves) {
        double gain = gain_alone(search, move);
        if (gain >= noticeable_gain ||
            !(space_needs_front_end(move) || move->knob == KNOB_THREAD_ORDER))
            VEC_PUSH(tuner->arena, &ranked, (struct ranked_move){move, gain});
    }
    VEC_SORT_DOWN(&ranked, gain);
    struct recipe together = {0};
    VEC_EACH (entry, &ranked) {
        if (entry->gain < noticeable_gain || together.values[entry->move->knob]) continue;
        together = space_apply(together, entry->move);
        propose(tuner, search->kernel, together, &list);
    }
    VEC_EACH (entry, &ranked) {
        VEC_EACH (parent, &parents)
            propose(tuner, search->kernel, space_apply((*parent)->rewrite.recipe, entry->move),
                    &list);
    }
    // A change that helped at first may be dead weight now.
    for (size_t knob = KNOB_SPECIALISE + 1; parents.count && knob < KNOB_COUNT; knob++) {
        struct recipe fewer = parents.items[0]->rewrite.recipe;
        fewer.values[knob] = NULL;
        if (knobs[knob].stage != IN_FRONT_END) propose(tuner, search->kernel, fewer, &list);
    }
    return list;
}

static void evaluate_and_settle(struct search *search, const struct candidates *list) {
    evaluate(search, list);
    struct candidates contenders = leaders(search, CONTENDERS);
    race_against_baseline(search, &contenders, SETTLING_ROUNDS, false);
}

// Times the general body of each candidate that is specialised.
static void check_misses(struct search *search, const struct candidates *list) {
    struct candidates twins = {0};
    VEC_EACH (candidate, list) {
        struct recipe recipe = (*candidate)->rewrite.recipe;
        struct code *code = (*candidate)->code;
        if (code->miss) candidates_revive(search->tuner, code->miss);
        if (!recipe.guards.count || (code->miss && is_settled(search, code->miss))) continue;
        recipe.never_taken = true;
        propose(search->tuner, search->kernel, recipe, &twins);
        code->miss = twins.items[twins.count - 1];
    }
    evaluate(search, &twins);
    // Only a close call needs more than the one sample.
    size_t close = 0;
    VEC_EACH (twin, &twins) {
        if (fabs(score_speedup(*twin) - 1) < close_call) twins.items[close++] = *twin;
    }
    twins.count = close;
    race_against_baseline(search, &twins, SETTLING_ROUNDS, false);
}

static int simplest_first(const void *a, const void *b) {
    const struct candidate *first = *(struct candidate *const *)a;
    const struct candidate *second = *(struct candidate *const *)b;
    double gap = (double)recipe_knob_count(&first->rewrite.recipe) -
                 (double)recipe_knob_count(&second->rewrite.recipe);
    if (gap == 0) gap = score_merit(second) - score_merit(first);
    return ORDER(gap, 0);
}

// Makes sure that the leaders are cheap on a miss. If the best is not, its near relatives are
// unlikely to be, so all that are ahead of the best known to pass get their turn.
static void vet_leaders(struct search *search) {
    struct arena *arena = search->tuner->arena;
    struct candidates first = leaders(search, BEAM);
    check_misses(search, &first);
    if (!first.count || !score_misses_badly(first.items[0])) return;
    struct candidates ahead = score_best(arena, search->kernel, (struct demand){0}, MOST_VETTED);
    size_t count = 0;
    while (count < ahead.count && ahead.items[count]->rewrite.recipe.guards.count &&
           !ahead.items[count]->code->miss)
        count++;
    ahead.count = count;
    VEC_SORT(&ahead, simplest_first);
    check_misses(search, &ahead);
}

// ptxas options are chosen for the whole file, so each kernel needs a finalist under all the
// options that another might want.
static void add_file_options(struct search *search, const struct moves *moves,
                             struct candidates *finalists) {
    struct tuner *tuner = search->tuner;
    struct candidates models = {0};
    struct candidates tried = {0};
    size_t hot = 0;
    bool open = false;
    VEC_EACH (other, &search->kernel->unit->kernels) {
        hot += (*other)->hot;
        open |= (*other)->hot && !(*other)->decided;
        if ((*other)->hot)
            add_all(tuner->arena, &models, score_best(tuner->arena, *other, (struct demand){0}, 1));
    }
    if (hot < 2 || !open || !finalists->count) return;
    VEC_EACH (move, moves) {
        if (knobs[move->knob].stage == IN_PTXAS)
            propose(tuner, search->kernel, space_apply((struct recipe){0}, move), &models);
    }
    VEC_EACH (model, &models) {
        propose(tuner, search->kernel,
                recipe_with_stage(finalists->items[0]->rewrite.recipe, &(*model)->rewrite.recipe,
                                  IN_PTXAS),
                &tried);
        propose(tuner, search->kernel,
                recipe_with_stage((struct recipe){0}, &(*model)->rewrite.recipe, IN_PTXAS), &tried);
    }
    evaluate(search, &tried);
    VEC_EACH (model, &models) {
        struct demand demand = {.options = &(*model)->rewrite.recipe};
        add_all(tuner->arena, finalists, score_best(tuner->arena, search->kernel, demand, 1));
        demand.unspecialised = true;
        add_all(tuner->arena, finalists, score_best(tuner->arena, search->kernel, demand, 1));
    }
}

static void run_final(struct search *search, const struct moves *moves) {
    vet_leaders(search);
    struct candidates finalists = leaders(search, FINALISTS);
    add_file_options(search, moves, &finalists);
    check_misses(search, &finalists);
    race_against_baseline(search, &finalists, FINAL_ROUNDS, true);
    VEC_EACH (finalist, &finalists) (*finalist)->finalist = true;
    search->kernel->candidates.items[0]->finalist = true;
}

static struct search search_new(struct judge *judge, double seconds) {
    double end = clock_seconds() + seconds;
    const char *step = arena_printf(judge->tuner->arena, "timing %s",
                                    kernel_title(judge->tuner->arena, judge->kernel));
    return (struct search){.judge = judge,
                           .tuner = judge->tuner,
                           .kernel = judge->kernel,
                           .step = step,
                           .deadline = end,
                           .end = end};
}

// Tries what an earlier search left, or else each move alone.
static struct candidates screen(struct search *search, const struct moves *moves) {
    struct kernel *kernel = search->kernel;
    struct candidates singles = propose_singles(search->tuner, kernel, moves);
    evaluate_and_settle(search, &singles);
    if (!may_go_on(search) || score_incumbent_holds(kernel)) return singles;
    kernel->recalled = (struct recipes){0};
    kernel->decided = false;
    kernel->incumbent_speedup = 0;
    singles = propose_singles(search->tuner, kernel, moves);
    evaluate_and_settle(search, &singles);
    return singles;
}

void search_explore(struct judge *judge, double seconds) {
    struct search search = search_new(judge, seconds);
    struct moves moves =
        space_moves(search.tuner->arena, &search.tuner->plan->profile, search.kernel);
    search.deadline = search.end - seconds * (1 - screening_share);
    struct candidates singles = screen(&search, &moves);
    if (search.kernel->recalled.count && !search.tuner->crew.has_run)
        tuner_note(search.tuner,
                   "Only the leaders of an earlier search were tried again; --fresh searches anew");
    search.deadline = search.end - seconds * (1 - combining_share);
    for (size_t generation = 0; generation < MOST_GENERATIONS && !search.kernel->recalled.count &&
                                may_go_on(&search) && has_advanced(&search);
         generation++) {
        struct candidates list = next_generation(&search, &moves);
        add_all(search.tuner->arena, &list, singles);
        evaluate_and_settle(&search, &list);
        vet_leaders(&search);
    }
    if (judge->lost) return;
    candidates_abandon(search.tuner, search.kernel);
    search.deadline = fmax(search.end, clock_seconds() + seconds * (1 - combining_share));
    run_final(&search, &moves);
    if (judge->lost) return;
    candidates_abandon(search.tuner, search.kernel);
    history_store_kernel(search.tuner, search.kernel);
}

void search_verify(struct judge *judge, double seconds) {
    struct search search = search_new(judge, seconds);
    struct candidates finalists = {0};
    struct candidates ranked = score_best(search.tuner->arena, search.kernel, (struct demand){0},
                                          search.kernel->candidates.count);
    VEC_EACH (candidate, &ranked) {
        if ((*candidate)->finalist) VEC_PUSH(search.tuner->arena, &finalists, *candidate);
    }
    VEC_EACH (candidate, &search.kernel->candidates) {
        if ((*candidate)->finalist) VEC_PUSH(search.tuner->arena, &finalists, *candidate);
    }
    evaluate(&search, &finalists);
    if (judge->kernel->plan.stops.items[judge->stop].weight > 0)
        race_against_baseline(&search, &finalists, SETTLING_ROUNDS, true);
}
