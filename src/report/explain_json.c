#include "report/explain_json.h"

#include "explain/compare.h"
#include "explain/findings.h"
#include "report/explain_text.h"

enum { SCHEMA_VERSION = 1 };

static json_t *site_json(struct site site) {
    if (!site.file) return json_null();
    return json_pack("{so so}", "file", json_text(site.file), "line",
                     site.line ? json_integer(site.line) : json_null());
}

static json_t *occupancy_json(const struct occupancy *occupancy) {
    if (!occupancy->limit) return json_null();
    return json_pack("{si si sf ss}", "block_size", (int)occupancy->block_size, "blocks",
                     (int)occupancy->blocks, "fraction", occupancy->fraction, "limit",
                     occupancy->limit);
}

static json_t *kernel_json(struct arena *arena, const struct kernel_facts *kernel) {
    json_t *instructions = json_object();
    json_t *widths = json_object();
    for (size_t i = 0; i < OP_CLASS_COUNT; i++) {
        if (kernel->mix.counts[i])
            json_object_set_new(instructions, operation_classes[i].key,
                                json_integer(kernel->mix.counts[i]));
    }
    for (size_t i = 0; i < LOAD_WIDTH_COUNT; i++) {
        if (kernel->mix.load_widths[i])
            json_object_set_new(widths, arena_printf(arena, "%u", 1U << i),
                                json_integer(kernel->mix.load_widths[i]));
    }
    const struct resources *used = &kernel->resources;
    return json_pack("{so so so so so si si si si si sI so so so}", "name",
                     json_text(kernel->title), "signature", json_text(kernel->signature), "symbol",
                     json_text(kernel->symbol), "source", json_text(kernel->file), "site",
                     site_json(kernel->site), "registers", (int)used->registers, "spill_stores",
                     (int)used->spill_stores, "spill_loads", (int)used->spill_loads, "stack",
                     (int)used->stack, "shared", (int)used->shared, "code_size",
                     (json_int_t)kernel->code.size, "occupancy", occupancy_json(&kernel->occupancy),
                     "instructions", instructions, "load_widths", widths);
}

static json_t *finding_json(const struct finding *finding) {
    const struct finding_definition *definition = &finding_definitions[finding->kind];
    json_t *sites = json_array();
    VEC_EACH (site, &finding->sites) json_array_append_new(sites, site_json(*site));
    return json_pack("{ss ss so so so so ss}", "kind", definition->key, "title", definition->title,
                     "sites", sites, "kernels", json_texts(&finding->kernels), "share",
                     finding->kernels.count ? json_measure(finding->share) : json_null(), "cost",
                     json_text(finding->cost), "fix", definition->fix);
}

static json_t *build_json(struct arena *arena, const struct build_facts *build) {
    json_t *kernels = json_array();
    json_t *findings = json_array();
    VEC_EACH (kernel, &build->kernels) json_array_append_new(kernels, kernel_json(arena, kernel));
    VEC_EACH (finding, &build->findings) json_array_append_new(findings, finding_json(finding));
    return json_pack("{so si so so so so so so}", "gpu", json_text(build->card), "capability",
                     build->capability, "arch", json_text(build->arch), "toolkit",
                     json_text(build->toolkit), "flags", json_text(build->flags), "notes",
                     json_texts(&build->notes), "findings", findings, "kernels", kernels);
}

static json_t *index_json(const struct kernel_facts *kernel, const struct build_facts *build) {
    return kernel ? json_integer(kernel - build->kernels.items) : json_null();
}

static json_t *comparison_json(struct arena *arena, const struct explanation *explanation) {
    static const char *const sides[] = {[SIDE_THIS] = "this", [SIDE_OTHER] = "other"};
    const struct comparison *comparison = &explanation->comparison;
    if (!comparison->against) return json_null();
    json_t *causes = json_array();
    json_t *pairs = json_array();
    VEC_EACH (cause, &comparison->causes)
        json_array_append_new(causes,
                              json_pack("{ss so so so}", "slower", sides[cause->slower], "kernel",
                                        json_text(cause->kernel), "text", json_text(cause->text),
                                        "weight", json_measure(cause->weight)));
    VEC_EACH (pair, &comparison->pairs)
        json_array_append_new(pairs, json_pack("{so so sb}", "this",
                                               index_json(pair->ours, &explanation->build), "other",
                                               index_json(pair->theirs, &comparison->other),
                                               "identical", pair_is_identical(pair)));
    return json_pack("{so so so so so}", "against", json_text(comparison->against), "slower",
                     json_text(sides[comparison->slower]), "causes", causes, "pairs", pairs,
                     "other", build_json(arena, &comparison->other));
}

json_t *explain_json(struct arena *arena, const struct explanation *explanation) {
    return json_pack(
        "{si so so so so}", "version", SCHEMA_VERSION, "command", json_text(explanation->command),
        "answer", json_text(explanation_answer(arena, explanation)), "build",
        build_json(arena, &explanation->build), "comparison", comparison_json(arena, explanation));
}
