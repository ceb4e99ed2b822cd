#include "report/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool terminal_is_interactive(FILE *stream) {
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

bool terminal_has_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return terminal_is_interactive(stream) && !(refusal && *refusal);
}

static char printable(char character) {
    return iscntrl((unsigned char)character) ? '?' : character;
}

// A word longer than a line, such as a path, is left whole so that it can be copied.
void terminal_paragraph(FILE *stream, enum style style, const char *lead, const char *text) {
    static const char *const codes[] = {
        [STYLE_STRONG] = "1", [STYLE_GOOD] = "1;32", [STYLE_WARNING] = "33"};
    bool styled = style != STYLE_PLAIN && terminal_has_colour(stream);
    size_t indent = strlen(lead);
    size_t column = indent;
    if (styled) fprintf(stream, "\033[%sm", codes[style]);
    fputs(lead, stream);
    while (*(text += strspn(text, " \n\t"))) {
        size_t length = strcspn(text, " \n\t");
        if (column > indent && column + 1 + length > TERMINAL_WIDTH) {
            fprintf(stream, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            fputc(' ', stream);
            column++;
        }
        for (column += length; length > 0; length--) fputc(printable(*text++), stream);
    }
    fputs(styled ? "\033[0m\n" : "\n", stream);
}

const char *terminal_fit(struct arena *arena, const char *text, size_t width) {
    size_t length = strlen(text);
    size_t tail = (width - strlen("...")) / 3;
    char *fitted = length <= width
                       ? arena_strdup(arena, text)
                       : arena_printf(arena, "%.*s...%s", (int)(width - strlen("...") - tail), text,
                                      text + length - tail);
    for (char *at = fitted; *at; at++) *at = printable(*at);
    return fitted;
}

const char *format_seconds(struct arena *arena, double seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 0.9995 && unit + 1 < COUNT_OF(units); unit++) seconds *= 1000;
    return arena_printf(arena, "%.*f %s", (seconds < 9.995) + (seconds < 99.95), seconds,
                        units[unit]);
}
