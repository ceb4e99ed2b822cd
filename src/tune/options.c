#include "tune/options.h"

#include "base/process.h"
#include "nvcc/options.h"

#include <stdlib.h>

enum { MOST_JOBS = 1024 };

struct reading {
    struct arena *arena;
    struct tune_options *options;
    const char *value;
};

static bool read_tolerance(const struct reading *reading) {
    struct tolerance *tolerance = &reading->options->tolerance;
    const char *comma = strchrnul(reading->value, ',');
    const char *relative =
        arena_copy(reading->arena, reading->value, (size_t)(comma - reading->value));
    if (!text_to_double(relative, &tolerance->relative) ||
        !text_to_double(*comma ? comma + 1 : "0", &tolerance->absolute))
        return false;
    bool exact = tolerance->relative == 0 && tolerance->absolute == 0;
    reading->options->tolerance_text =
        exact ? NULL
              : arena_printf(reading->arena, "%g,%g", tolerance->relative, tolerance->absolute);
    return tolerance->relative >= 0 && tolerance->absolute >= 0;
}

static bool read_budget(const struct reading *reading) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *unit = NULL;
    double amount = strtod(reading->value, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (text_equal(unit, units[i].name)) reading->options->budget = amount * units[i].seconds;
    }
    return reading->options->budget > 0 && isfinite(amount);
}

static bool read_jobs(const struct reading *reading) {
    return text_to_long(reading->value, &reading->options->jobs) && reading->options->jobs > 0 &&
           reading->options->jobs <= MOST_JOBS;
}

static bool read_device(const struct reading *reading) {
    return text_to_long(reading->value, &reading->options->device) && reading->options->device >= 0;
}

static bool read_assumption(const struct reading *reading) {
    return reading->options->assume_restrict = text_equal(reading->value, "restrict");
}

// With no reader, an option stores its value, or true if it takes none, at `member`.
static const struct option {
    const char *name;
    const char *expects; // NULL if it takes no value
    bool (*read)(const struct reading *reading);
    size_t member;
} table[] = {
    {"--assume", "\"restrict\"", read_assumption, 0},
    {"--budget", "a time such as 30s or 5m", read_budget, 0},
    {"--device", "a card's number, from 0", read_device, 0},
    {"--jobs", "a number from 1 to 1024", read_jobs, 0},
    {"--json", "a file name", NULL, offsetof(struct tune_options, json)},
    {"--no-save", NULL, NULL, offsetof(struct tune_options, no_save)},
    {"--placebo", NULL, NULL, offsetof(struct tune_options, placebo)},
    {"--tolerance", "REL or REL,ABS, such as 1e-5 or 1e-4,1e-6", read_tolerance, 0},
};

static const struct option *find_option(const char *word, const char **value) {
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        const char *rest = text_after(word, table[i].name);
        if (!rest || (*rest && *rest != '=')) continue;
        *value = *rest ? rest + 1 : NULL;
        return &table[i];
    }
    return NULL;
}

static bool apply(const struct option *option, const struct reading *reading, struct error *error) {
    void *member = (char *)reading->options + option->member;
    if (!option->expects) {
        *(bool *)member = true;
        return !reading->value || error_set(error, "%s takes no value", option->name);
    }
    if (!reading->value || !*reading->value)
        return error_set(error, "%s needs %s", option->name, option->expects);
    if (!option->read) *(const char **)member = reading->value;
    return !option->read || option->read(reading) ||
           error_set(error, "%s needs %s, not \"%s\"", option->name, option->expects,
                     reading->value);
}

// Such as the -v in "-Xptxas -v", which is not an option of its own.
static bool takes_next_word(const char *word) {
    const char *value = NULL;
    const struct nvcc_option *option = nvcc_option_find(word, &value);
    return option && !value && (option->kind == OPTION_VALUE || option->kind == OPTION_LIST);
}

bool tune_options_parse(struct arena *arena, const struct strvec *words,
                        struct tune_options *options, struct error *error) {
    *options = (struct tune_options){.jobs = (long)process_cpu_count(), .device = -1};
    size_t at = 0;
    while (at < words->count && !text_equal(words->items[at], "--")) {
        const char *word = words->items[at++];
        struct reading reading = {arena, options, NULL};
        const struct option *option = find_option(word, &reading.value);
        if (option) {
            if (option->expects && !reading.value && at < words->count)
                reading.value = words->items[at++];
            if (!apply(option, &reading, error)) return false;
        } else if (!text_equal(word, "--autotune")) {
            strvec_push(arena, &options->words, word);
            if (takes_next_word(word) && at < words->count)
                strvec_push(arena, &options->words, words->items[at++]);
        }
    }
    for (at++; at < words->count; at++) strvec_push(arena, &options->arguments, words->items[at]);
    return true;
}
