#include "code/guard.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ARGUMENTS = 32768 };

static const char *format_fact(struct arena *arena, const struct fact *fact) {
    if (fact->kind == FACT_BLOCK || fact->kind == FACT_GRID)
        return arena_printf(arena, "%s.%c=%" PRIu64, fact->kind == FACT_BLOCK ? "block" : "grid",
                            "xyz"[fact->index], fact -> value);
    const char *type =
        fact->kind == FACT_ALIGNED ? "align" : arena_printf(arena, "u%u", fact->size * 8);
    return arena_printf(arena, "arg%u+%u.%s=%" PRIu64, fact->index, fact->offset, type,
                        fact->value);
}

const char *guard_format(struct arena *arena, const struct guard *guard) {
    struct strvec facts = {0};
    VEC_EACH (fact, guard) strvec_push(arena, &facts, format_fact(arena, fact));
    return strvec_join(arena, &facts, ",");
}

static bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }

static bool is_possible(const struct fact *fact) {
    if (fact->kind == FACT_BLOCK || fact->kind == FACT_GRID)
        return fact->index < 3 && fact->value > 0 && fact->value <= INT32_MAX;
    if (fact->index >= LARGEST_ARGUMENTS || fact->offset >= LARGEST_ARGUMENTS) return false;
    if (fact->kind == FACT_ALIGNED) return is_power_of_two(fact->value) && fact->value <= 256;
    return is_power_of_two(fact->size) && fact->size <= 8 &&
           (fact->size == 8 || fact->value >> (fact->size * 8) == 0);
}

static unsigned number_after(const char *text, const char *mark) {
    const char *found = strstr(text, mark);
    return found ? (unsigned)strtoul(found + strlen(mark), NULL, 10) : 0;
}

// Reads loosely, then accepts only text that is exactly how the fact is written.
static bool parse_fact(struct arena *arena, const char *text, struct fact *fact) {
    const char *dot = strchr(text, '.');
    const char *equals = strchr(text, '=');
    if (!dot || !equals) return false;
    *fact = (struct fact){.value = strtoull(equals + 1, NULL, 10)};
    if (text_starts_with(text, "arg")) {
        fact->kind = text_starts_with(dot, ".align") ? FACT_ALIGNED : FACT_ARGUMENT;
        fact->index = number_after(text, "arg");
        fact->offset = number_after(text, "+");
        fact->size = fact->kind == FACT_ALIGNED ? 8 : number_after(text, ".u") / 8;
    } else {
        fact->kind = text_starts_with(text, "block") ? FACT_BLOCK : FACT_GRID;
        fact->index = (unsigned)(dot[1] - 'x');
    }
    return is_possible(fact) && text_equal(format_fact(arena, fact), text);
}

bool guard_parse(struct arena *arena, const char *text, struct guard *guard, struct error *error) {
    *guard = (struct guard){0};
    struct strvec words = {0};
    strvec_split(arena, &words, text, ",");
    VEC_EACH (word, &words) {
        struct fact fact;
        if (!parse_fact(arena, *word, &fact))
            return error_set(error, "\"%s\" is not a condition on a launch", *word);
        VEC_PUSH(arena, guard, fact);
    }
    return guard->count > 0 || error_set(error, "a specialised body has no condition");
}

const struct fact *guard_find(const struct guard *guard, struct fact subject) {
    VEC_EACH (fact, guard) {
        if (fact->kind == subject.kind && fact->index == subject.index &&
            fact->offset == subject.offset && fact->size == subject.size)
            return fact;
    }
    return NULL;
}
