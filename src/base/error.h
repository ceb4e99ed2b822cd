// What a failing function tells its caller. Only cli/ prints it.
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct error {
    char message[4096]; // the cause
    char origin[1024];  // where the bad input stands, such as "FILE:LINE"; may be empty
    char hint[1024];    // what to do about it; may be empty
};

// Sets the message and clears the origin and the hint.
void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// The same, followed by the text for errno, which it preserves.
void error_format_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_origin(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_failed(void) { return false; }

// Each of these is false, so that `return error_set(...)` fails in one line. They are macros so
// that the compiler and the static analyser see the value.
#define error_set(...) (error_format(__VA_ARGS__), error_failed())
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_failed())
#define error_origin(...) (error_format_origin(__VA_ARGS__), error_failed())
#define error_hint(...) (error_format_hint(__VA_ARGS__), error_failed())
