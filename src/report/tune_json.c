#include "report/tune_json.h"

enum { SCHEMA_VERSION = 1 };

static json_t *interval_json(struct interval interval) {
    if (interval.estimate <= 0) return json_null();
    return json_pack("{so so so}", "estimate", json_measure(interval.estimate), "low",
                     json_measure(interval.low), "high", json_measure(interval.high));
}

static json_t *difference_json(struct difference difference) {
    static const char *const names[] = {[DEVIATION_NONE] = "identical",
                                        [DEVIATION_TOLERATED] = "tolerated",
                                        [DEVIATION_TOO_LARGE] = "too large",
                                        [DEVIATION_WRONG] = "wrong"};
    return json_pack("{ss so so}", "kind", names[difference.deviation], "relative",
                     json_measure(difference.relative), "absolute",
                     json_measure(difference.absolute));
}

static json_t *candidate_json(const struct candidate_result *candidate) {
    static const char *const outcomes[] = {[OUTCOME_CHOSEN] = "chosen",
                                           [OUTCOME_ALLOWED] = "allowed",
                                           [OUTCOME_NOT_ALLOWED] = "not allowed",
                                           [OUTCOME_FAILED] = "failed",
                                           [OUTCOME_UNTRIED] = "untried"};
    return json_pack(
        "{so ss so so so si so}", "settings", json_text(candidate->settings), "outcome",
        outcomes[candidate->outcome], "reason", json_text(candidate->reason), "speedup",
        interval_json(candidate->speedup), "error", difference_json(candidate->difference),
        "registers", (int)candidate->registers, "miss_speedup",
        candidate->miss_speedup > 0 ? json_measure(candidate->miss_speedup) : json_null());
}

static json_t *kernel_json(const struct kernel_result *kernel) {
    json_t *candidates = json_array();
    VEC_EACH (candidate, &kernel->candidates)
        json_array_append_new(candidates, candidate_json(candidate));
    return json_pack("{so so so sI so so so so so so so}", "name", json_text(kernel->title),
                     "symbol", json_text(kernel->name), "file", json_text(kernel->file), "launches",
                     (json_int_t)kernel->launches, "share", json_measure(kernel->share),
                     "seconds_before", json_measure(kernel->seconds_before), "seconds_after",
                     json_measure(kernel->seconds_after), "method", json_text(kernel->method),
                     "settings", json_text(kernel->settings), "precision_limit",
                     json_text(kernel->caution), "candidates", candidates);
}

static json_t *advice_json(const struct advice *advice) {
    return json_pack("{so so so so so}", "kernel", json_text(advice->kernel), "settings",
                     json_text(advice->settings), "speedup", json_measure(advice->speedup), "error",
                     difference_json(advice->difference), "remedy", json_text(advice->remedy));
}

json_t *tune_json(const struct tune_result *result) {
    json_t *kernels = json_array();
    json_t *advice = json_array();
    VEC_EACH (kernel, &result->kernels) json_array_append_new(kernels, kernel_json(kernel));
    VEC_EACH (entry, &result->advice) json_array_append_new(advice, advice_json(entry));
    json_t *configurations = json_array();
    VEC_EACH (entry, &result->configurations)
        json_array_append_new(configurations, candidate_json(entry));
    json_t *tolerance = json_pack("{sf sf}", "relative", result->tolerance.relative, "absolute",
                                  result->tolerance.absolute);
    json_t *cost =
        json_pack("{sI sI sf sf sI}", "candidates", (json_int_t)result->candidates, "distinct",
                  (json_int_t)result->distinct, "seconds", result->seconds, "program_seconds",
                  result->program_seconds, "peak_bytes", (json_int_t)result->peak_bytes);
    return json_pack(
        "{si so so so so ss sb so so so so so so so so so so so so}", "version", SCHEMA_VERSION,
        "command", json_text(result->command), "gpu", json_text(result->gpu), "toolkit",
        json_text(result->toolkit), "tolerance", tolerance, "measure",
        result->by_clock ? "run time" : "kernel time", "gain", result->gain, "refusal",
        json_text(result->refusal), "speedup", interval_json(result->speedup), "seconds_before",
        json_measure(result->seconds_before), "seconds_after", json_measure(result->seconds_after),
        "error", difference_json(result->difference), "cost", cost, "saved",
        json_texts(&result->saved), "notes", json_texts(&result->notes), "advice", advice,
        "kernels", kernels, "flags", json_text(result->flags), "configurations", configurations);
}
