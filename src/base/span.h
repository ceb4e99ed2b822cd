// A piece of a longer text, which it does not own.
#pragma once

#include "base/text.h"

#include <string.h>

struct span {
    const char *text;
    size_t length;
};

// For printf's "%.*s".
#define SPAN_ARGS(span) (int)(span).length, (span).text

static inline struct span span_of(const char *text) { return (struct span){text, strlen(text)}; }

static inline struct span span_between(const char *start, const char *end) {
    return (struct span){start, (size_t)(end - start)};
}

static inline const char *span_end(struct span span) {
    return span.length ? span.text + span.length : span.text;
}

static inline bool span_equal(struct span a, struct span b) {
    return a.length == b.length && (!a.length || memcmp(a.text, b.text, a.length) == 0);
}

static inline bool span_is(struct span span, const char *text) {
    return span_equal(span, span_of(text));
}

static inline bool span_starts_with(struct span span, const char *prefix) {
    size_t length = strlen(prefix);
    return span.text && span.length >= length && memcmp(span.text, prefix, length) == 0;
}

static inline bool span_contains(struct span span, const char *part) {
    return span.text && memmem(span.text, span.length, part, strlen(part));
}

static inline char *span_copy(struct arena *arena, struct span span) {
    return arena_copy(arena, span.text, span.length);
}

static inline void strbuf_add_span(struct strbuf *buffer, struct span span) {
    strbuf_add_bytes(buffer, span.text, span.length);
}
