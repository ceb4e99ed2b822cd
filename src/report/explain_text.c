#include "report/explain_text.h"

#include "base/path.h"
#include "explain/compare.h"
#include "explain/findings.h"
#include "report/terminal.h"

enum { MOST_SITES = 5, NAME_WIDTH = 60 };

static const char *path_for_people(struct arena *arena, const char *path) {
    const char *below = text_after(path, arena_printf(arena, "%s/", path_resolve(arena, ".")));
    return below ? below : path;
}

static const char *site_describe(struct arena *arena, struct site site) {
    const char *file = path_for_people(arena, site.file);
    return site.line ? arena_printf(arena, "%s:%u", file, site.line) : file;
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

const char *findings_answer(struct arena *arena, const struct build_facts *build) {
    size_t count = build->findings.count;
    if (!count && !build->kernels.count) return "No findings: there are no kernels.";
    if (!count)
        return arena_printf(arena, "No findings in %zu kernel%s.", build->kernels.count,
                            plural(build->kernels.count));
    const struct finding *first = build->findings.items;
    struct site site = {path_name(first->sites.items->file), first->sites.items->line};
    return arena_printf(arena, "%zu finding%s%s: %s%s%s.", count, plural(count),
                        count == 1 ? "" : ". First", finding_definitions[first->kind].title,
                        site.line ? ", at " : "", site.line ? site_describe(arena, site) : "");
}

const char *build_describe(struct arena *arena, const struct build_facts *build) {
    return arena_printf(arena, "%s code for %s, CUDA %s%s%s", build->arch, build->card,
                        build->toolkit, *build->flags ? ", with " : "", build->flags);
}

const char *finding_place(struct arena *arena, const struct finding *finding) {
    struct strbuf text = strbuf_new(arena);
    for (size_t i = 0; i < finding->sites.count && i < MOST_SITES; i++) {
        const struct site *site = &finding->sites.items[i];
        if (i && text_equal(site->file, site[-1].file))
            strbuf_printf(&text, ", %u", site->line);
        else
            strbuf_printf(&text, "%s%s", i ? "; " : "", site_describe(arena, *site));
    }
    if (finding->sites.count > MOST_SITES)
        strbuf_printf(&text, " and %zu more", finding->sites.count - MOST_SITES);
    if (finding->kernels.count)
        strbuf_printf(&text, " in %s", terminal_fit(arena, finding->kernels.items[0], NAME_WIDTH));
    if (finding->kernels.count > 1)
        strbuf_printf(&text, " and %zu more kernel%s", finding->kernels.count - 1,
                      plural(finding->kernels.count - 1));
    return text.text;
}

const char *finding_cost(struct arena *arena, const struct finding *finding) {
    if (!finding->kernels.count) return finding->cost;
    // The estimate deserves no more digits.
    int tenths = (int)(finding->share * 10 + 0.5);
    return arena_printf(arena, "%s %d%% of the kernel's work, by estimate. %s",
                        tenths > 9 ? "Over" : "About", tenths > 9 ? 90 : tenths * 10,
                        finding->cost);
}

const char *occupancy_describe(struct arena *arena, const struct occupancy *occupancy) {
    if (!occupancy->limit) return "unknown";
    return occupancy->fraction >= 1
               ? "100%"
               : arena_printf(arena, "%.0f%% (%s)", occupancy->fraction * 100, occupancy->limit);
}

static const char *const side_names[] = {
    [SIDE_THIS] = "this build", [SIDE_OTHER] = "the other build"};

static const char *cause_text(struct arena *arena, const struct cause *cause) {
    if (!cause->kernel) return cause->text;
    return arena_printf(arena, "%s has %s", terminal_fit(arena, cause->kernel, NAME_WIDTH),
                        cause->text);
}

const char *cause_describe(struct arena *arena, const struct cause *cause) {
    return arena_printf(arena, "In %s, %s.", side_names[cause->slower], cause_text(arena, cause));
}

const char *comparison_answer(struct arena *arena, const struct comparison *comparison) {
    if (comparison->slower != SIDE_NEITHER)
        return arena_printf(arena, "%s build is likely slower: %s.",
                            comparison->slower == SIDE_THIS ? "This" : "The other",
                            cause_text(arena, comparison->causes.items));
    bool identical = comparison->pairs.count > 0;
    VEC_EACH (pair, &comparison->pairs) identical = identical && pair_is_identical(pair);
    if (comparison->causes.count)
        return "Neither build is clearly slower: their differences offset each other.";
    return identical ? "Both builds have the same machine code for every kernel."
                     : "The builds differ in nothing that is likely to cost time.";
}

static void add_numbers(struct arena *arena, struct contrast_rows *rows, const char *name,
                        size_t ours, size_t theirs, bool always) {
    if (always || ours != theirs)
        VEC_PUSH(arena, rows,
                 (struct contrast_row){name, arena_printf(arena, "%zu", ours),
                                       arena_printf(arena, "%zu", theirs)});
}

const char pair_rows_legend[] =
    "Operations are counted in the PTX, once each however often they run.";

struct contrast_rows pair_rows(struct arena *arena, const struct kernel_pair *pair) {
    const struct resources *ours = &pair->ours->resources;
    const struct resources *theirs = &pair->theirs->resources;
    struct contrast_rows rows = {0};
    add_numbers(arena, &rows, "registers", ours->registers, theirs->registers, true);
    add_numbers(arena, &rows, "spills, bytes", ours->spill_stores + ours->spill_loads,
                theirs->spill_stores + theirs->spill_loads, true);
    VEC_PUSH(arena, &rows,
             (struct contrast_row){"occupancy", occupancy_describe(arena, &pair->ours->occupancy),
                                   occupancy_describe(arena, &pair->theirs->occupancy)});
    add_numbers(arena, &rows, "stack, bytes", ours->stack, theirs->stack, false);
    add_numbers(arena, &rows, "shared memory, bytes", ours->shared, theirs->shared, false);
    add_numbers(arena, &rows, "machine code, bytes", pair->ours->code.size, pair->theirs->code.size,
                false);
    for (size_t i = 0; i < OP_CLASS_COUNT; i++)
        add_numbers(arena, &rows, operation_classes[i].name, pair->ours->mix.counts[i],
                    pair->theirs->mix.counts[i], false);
    for (size_t i = 0; i < LOAD_WIDTH_COUNT; i++)
        add_numbers(arena, &rows, arena_printf(arena, "%u-byte global loads", 1U << i),
                    pair->ours->mix.load_widths[i], pair->theirs->mix.load_widths[i], false);
    return rows;
}

const char *pair_remark(const struct kernel_pair *pair) {
    if (!pair->theirs) return "only in this build";
    if (!pair->ours) return "only in the other build";
    return pair_is_identical(pair) ? "the same machine code" : NULL;
}

const struct kernel_facts *pair_kernel(const struct kernel_pair *pair) {
    return pair->ours ? pair->ours : pair->theirs;
}

struct strvec explanation_notes(struct arena *arena, const struct explanation *explanation) {
    struct strvec notes = {0};
    strvec_append(arena, &notes, &explanation->build.notes);
    VEC_EACH (note, &explanation->comparison.other.notes) {
        if (!strvec_contains(&notes, *note))
            strvec_push(arena, &notes, arena_printf(arena, "The other build: %s", *note));
    }
    return notes;
}

const char *explanation_answer(struct arena *arena, const struct explanation *explanation) {
    return explanation->comparison.against ? comparison_answer(arena, &explanation->comparison)
                                           : findings_answer(arena, &explanation->build);
}
