#include "report/json.h"

#include "base/file.h"

#include <math.h>
#include <string.h>

json_t *json_text(const char *text) {
    json_t *string = text ? json_string(text) : json_null();
    if (string) return string;
    struct arena arena = {0};
    char *ascii = arena_strdup(&arena, text);
    for (char *at = ascii; *at; at++) {
        if (*at & 0x80) *at = '?';
    }
    string = json_string(ascii);
    arena_release(&arena);
    return string;
}

json_t *json_measure(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_texts(const struct strvec *texts) {
    json_t *array = json_array();
    VEC_EACH (text, texts) json_array_append_new(array, json_text(*text));
    return array;
}

static int collect(const char *bytes, size_t size, void *text) {
    strbuf_add_bytes(text, bytes, size);
    return 0;
}

bool json_save(json_t *document, const char *path, struct error *error) {
    struct arena arena = {0};
    struct strbuf text = strbuf_new(&arena);
    json_dump_callback(document, collect, &text, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(document);
    strbuf_add_char(&text, '\n');
    bool ok = text_equal(path, "-")
                  ? fputs(text.text, stdout) >= 0 || error_errno(error, "cannot write the report")
                  : file_write(path, text.text, text.length, error);
    arena_release(&arena);
    return ok;
}
