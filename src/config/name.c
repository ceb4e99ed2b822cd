#include "config/name.h"

#include "base/text.h"

#include <ctype.h>

static char fold(char character, char separator) {
    if (character == '-' || character == '_') return separator;
    return (char)tolower((unsigned char)character);
}

bool name_equal(const char *a, const char *b) {
    while (*a && fold(*a, '-') == fold(*b, '-')) a++, b++;
    return !*a && !*b;
}

char *name_normalise(struct arena *arena, const char *name, char separator) {
    char *copy = arena_strdup(arena, name);
    for (char *at = copy; *at; at++) *at = fold(*at, separator);
    return copy;
}

bool name_choose(struct arena *arena, const char *what, const char *name,
                 const struct strvec *choices, size_t *index, struct error *error) {
    for (*index = 0; *index < choices->count; ++*index) {
        if (name_equal(name, choices->items[*index])) return true;
    }
    error_format(error, "unknown %s '%.200s'", what, name);
    if (!choices->count) return false;
    return error_hint(error, "did you mean '%s'? The choices are: %s", text_nearest(name, choices),
                      strvec_join(arena, choices, ", "));
}
