// Writing one self-contained web page, in which only the format strings can be markup.
#pragma once

#include "base/error.h"
#include "base/text.h"

// Like strbuf_printf, but every %s is escaped. It also knows %u, %zu, %f, %g and %%.
void html(struct strbuf *page, const char *format, ...) PRINTF_LIKE(2, 3);
// Adds text whose flags stay whole when it wraps.
void html_words(struct strbuf *page, const char *text);
// Starts a page that leads with `answer`.
struct strbuf html_begin(struct arena *arena, const char *mode, const char *answer,
                         const char *setting);
// Ends it with the notes and the command that repeats it.
void html_end(struct strbuf *page, const struct strvec *notes, const char *command);
