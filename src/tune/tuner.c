#include "tune/tuner.h"

#include "base/file.h"
#include "code/demangle.h"
#include "code/fingerprint.h"
#include "code/symbol.h"
#include "tune/neighbours.h"

const char *tuner_path(struct tuner *tuner, const char *stem, const char *ending) {
    return arena_printf(tuner->arena, "%s/%s%zu%s", tuner->scratch, stem, tuner->serial++, ending);
}

void tuner_note(struct tuner *tuner, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vprintf(tuner->arena, format, arguments);
    va_end(arguments);
    if (!strvec_contains(&tuner->notes, note)) strvec_push(tuner->arena, &tuner->notes, note);
}

void tuner_report(const struct tuner *tuner, const char *step, double seconds_left) {
    if (tuner->on_progress)
        tuner->on_progress(&(struct progress){step, tuner->settled, tuner->proposed, seconds_left});
}

const char *kernel_title(struct arena *arena, const struct kernel *kernel) {
    return demangle_brief(arena, kernel->name);
}

bool tuner_adopt_plan(struct tuner *tuner, const struct plan *plan, struct error *error) {
    size_t cards = plan->cards.list.count;
    long device = tuner->options->device;
    if (!cards) {
        error_format(error, "--autotune times builds on a card, and there is none: %s",
                     plan->cards.absence);
        return error_hint(error, "run it on a machine with a GPU; --explain needs none");
    }
    if (device >= (long)cards)
        return error_set(error, "--device %ld: the cards here are numbered from 0 to %zu", device,
                         cards - 1);
    tuner->plan = plan;
    tuner->card = &plan->cards.list.items[device < 0 ? 0 : device];
    neighbours_look(tuner);
    return true;
}

static bool calls_functions(const struct ptx_items *closure) {
    VEC_EACH (item, closure) {
        if ((*item)->kind == PTX_FUNCTION) return true;
    }
    return false;
}

static void add_kernel(struct tuner *tuner, struct unit *unit, const struct ptx_item *item) {
    struct arena *arena = tuner->arena;
    const struct tune_options *options = tuner->options;
    struct kernel *kernel = ARENA_NEW(arena, struct kernel, 1);
    *kernel =
        (struct kernel){.name = symbol_stable(arena, item->name),
                        .unit = unit,
                        .item = item,
                        .error_ceiling = INFINITY,
                        .fingerprint = fingerprint_kernel(arena, &unit->variants.baseline, item),
                        .closed_topics = variants_closed_topics(unit->plan)};
    struct error error;
    if (!usage_read(arena, item, &kernel->usage, &error)) {
        tuner_note(tuner, "%s was left alone: %s", kernel_title(arena, kernel), error.message);
        return;
    }
    struct ptx_items closure = ptx_closure(arena, &unit->variants.baseline, item);
    kernel->obstacle = usage_replay_obstacle(&closure);
    // A device link rejects a kernel with fewer registers than a function that it calls.
    if (unit->plan->summary.relocatable && calls_functions(&closure))
        kernel->closed_topics |= 1U << TOPIC_REGISTERS;
    kernel->barred_topics = (options->tolerance_text ? 0 : 1U << TOPIC_PRECISION) |
                            (options->assume_restrict ? 0 : 1U << TOPIC_ALIASING);
    VEC_PUSH(arena, &unit->kernels, kernel);
    VEC_PUSH(arena, &tuner->kernels, kernel);
}

// A card also runs code for an earlier card of its generation.
static const struct stage *stage_for_card(struct tuner *tuner, const struct stages *stages,
                                          const char *source) {
    const struct stage *ptxas = NULL;
    for (int arch = tuner->card->capability; !ptxas && arch / 10 == tuner->card->capability / 10;
         arch--)
        ptxas = stages_find_ptxas(tuner->arena, stages, source,
                                  arena_printf(tuner->arena, "sm_%d", arch));
    return ptxas;
}

bool tuner_stage_is_needed(struct tuner *tuner, const struct stages *stages,
                           const struct stage *cicc) {
    const struct stage *ptxas = stage_for_card(tuner, stages, cicc->source);
    return ptxas && ptxas->producer == cicc;
}

bool tuner_activate(struct tuner *tuner, const struct build *build, struct error *error) {
    return !tuner->subject->activate || tuner->subject->activate(tuner, build, error);
}

bool tuner_add_unit(struct tuner *tuner, const struct plan *plan, const struct plan_source *source,
                    const struct stages *stages, struct error *error) {
    struct unit *unit = ARENA_NEW(tuner->arena, struct unit, 1);
    *unit = (struct unit){.plan = plan, .source = source};
    unit->variants = (struct variants){.pool = &tuner->pool,
                                       .plan = plan,
                                       .stages = stages,
                                       .ptxas = stage_for_card(tuner, stages, source->path),
                                       .directory = tuner_path(tuner, "unit", "")};
    if (!unit->variants.ptxas) {
        if (plan->summary.lto)
            tuner_note(tuner, "%s was left alone: with -dlto its machine code is made by the link",
                       source->name);
        else
            tuner_note(tuner, "%s was left alone: its flags make no machine code for sm_%d",
                       source->name, tuner->card->capability);
        return true;
    }
    if (!directory_make(unit->variants.directory, error) ||
        !variants_read_baseline(&unit->variants, error))
        return false;
    struct ptx_items kernels = ptx_kernels(tuner->arena, &unit->variants.baseline);
    VEC_EACH (item, &kernels) add_kernel(tuner, unit, *item);
    VEC_PUSH(tuner->arena, &tuner->units, unit);
    return true;
}
