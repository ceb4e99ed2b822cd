#include "report/html.h"

#include <ctype.h>
#include <string.h>

static const unsigned char style_sheet[] = {
#include "page_css.inc"
};

static void add_text(struct strbuf *page, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            strbuf_printf(page, "&#%d;", *text);
        else
            strbuf_add_char(page, iscntrl((unsigned char)*text) && *text != '\n' ? '?' : *text);
    }
}

// A browser would break a line after the dash of a flag, and a word joiner would be copied with it.
void html_words(struct strbuf *page, const char *text) {
    struct strvec words = {0};
    strvec_split(page->arena, &words, text, " ");
    VEC_EACH (word, &words) {
        if (word != words.items) strbuf_add_char(page, ' ');
        html(page, strchr(*word, '-') ? "<span class='word'>%s</span>" : "%s", *word);
    }
}

void html(struct strbuf *page, const char *format, ...) {
    va_list values;
    va_start(values, format);
    for (const char *mark; (mark = strchr(format, '%'));) {
        strbuf_add_bytes(page, format, (size_t)(mark - format));
        format = mark + strcspn(mark + 1, "sufg%") + 2;
        const char *conversion = arena_copy(page->arena, mark, (size_t)(format - mark));
        if (text_equal(conversion, "%s"))
            add_text(page, va_arg(values, const char *));
        else if (text_equal(conversion, "%%"))
            strbuf_add_char(page, '%');
        else if (format[-1] == 'u')
            strbuf_printf(page, "%zu",
                          mark[1] == 'z' ? va_arg(values, size_t) : va_arg(values, unsigned));
        else
            strbuf_printf(page, conversion, va_arg(values, double));
    }
    va_end(values);
    strbuf_add(page, format);
}

struct strbuf html_begin(struct arena *arena, const char *mode, const char *answer,
                         const char *setting) {
    struct strbuf page = strbuf_new(arena);
    html(&page,
         "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
         "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
         "<meta http-equiv='Content-Security-Policy' "
         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
         "<title>%s</title>\n<style>\n",
         answer);
    strbuf_add_bytes(&page, style_sheet, sizeof style_sheet);
    html(&page,
         "</style>\n</head>\n<body>\n<main>\n<header>\n<p class='mode'>nvcc-tuned %s</p>\n"
         "<h1>%s</h1>\n<p class='quiet'>",
         mode, answer);
    html_words(&page, setting);
    html(&page, "</p>\n</header>\n");
    return page;
}

void html_end(struct strbuf *page, const struct strvec *notes, const char *command) {
    if (notes->count) html(page, "<h2>Notes</h2>\n");
    VEC_EACH (note, notes) html(page, "<p>%s</p>\n", *note);
    html(page,
         "<h2>To reproduce</h2>\n<pre class='card'>%s</pre>\n"
         "<footer class='quiet'>nvcc-tuned " NVCC_TUNED_VERSION
         "</footer>\n</main>\n</body>\n</html>\n",
         command);
}
