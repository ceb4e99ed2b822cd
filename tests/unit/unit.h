// What every unit test needs: cmocka, and an arena and an error that last for the run.
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static struct arena test_arena __attribute__((unused));
static struct error test_error __attribute__((unused));

#define TEST(name) static void name(void **state __attribute__((unused)))

// Defines main from a list of cmocka_unit_test entries.
#define RUN_TESTS(...) \
    int main(void) { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        int failed = cmocka_run_group_tests(tests, NULL, NULL); \
        arena_release(&test_arena); \
        return failed; \
    }

static inline void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "");
}

// Fails with the message in test_error unless `ok`.
static inline void assert_ok(bool ok) {
    if (!ok) fail_msg("%s: %s", test_error.origin, test_error.message);
}
