#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

// Formats through a copy, so that the arguments may name the field's old text.
#define FORMAT_INTO(field, format) \
    do { \
        char text[sizeof(field)]; \
        va_list arguments; \
        va_start(arguments, format); \
        vsnprintf(text, sizeof text, format, arguments); \
        va_end(arguments); \
        memcpy(field, text, strlen(text) + 1); \
    } while (0)

void error_format(struct error *error, const char *format, ...) {
    FORMAT_INTO(error->message, format);
    error->origin[0] = error->hint[0] = '\0';
}

void error_format_errno(struct error *error, const char *format, ...) {
    int number = errno;
    FORMAT_INTO(error->message, format);
    error_format(error, "%s: %s", error->message, strerror(number));
    errno = number;
}

void error_format_origin(struct error *error, const char *format, ...) {
    FORMAT_INTO(error->origin, format);
}

void error_format_hint(struct error *error, const char *format, ...) {
    FORMAT_INTO(error->hint, format);
}
