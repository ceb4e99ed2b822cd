// For unit tests that need files.
#pragma once

#include "base/file.h"
#include "base/janitor.h"
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

// Works, caches and looks for the user's settings in a directory that goes when the run ends.
static inline void enter_scratch(void) {
    const char *scratch = "";
    assert_ok(janitor_start(&scratch, &test_error));
    assert_int_equal(chdir(scratch), 0);
    setenv("XDG_CACHE_HOME", scratch, 1);
    setenv("XDG_CONFIG_HOME", scratch, 1);
}

static inline void write_text(const char *path, const char *text) {
    assert_ok(file_write(path, text, strlen(text), &test_error));
}
