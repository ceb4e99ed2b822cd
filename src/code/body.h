// Writes one copy of a kernel's body, changed as a recipe and a guard say.
#pragma once

#include "code/arguments.h"
#include "code/recipe.h"

// How much line information a body can keep. Another module's debug strings are not in ours, and
// its files may be numbered otherwise.
enum lines { LINES_ALL, LINES_PLAIN, LINES_NONE };

struct body_edit {
    const struct recipe *recipe;
    const struct arguments *arguments;
    const struct guard *guard; // facts to put in as constants; NULL for the general body
    const struct map *renames; // from a name to its replacement; may be NULL
    enum lines lines;
    struct map *hoisted;   // the variables that all of a kernel's bodies share, by name
    struct strbuf *shared; // receives their declarations
};

// Fails on a construct whose meaning might not survive copying.
bool body_write(struct arena *arena, const struct body_edit *edit, struct span body,
                struct strbuf *out, struct error *error);
// Writes the test that jumps to `label` when the guard holds.
bool body_write_guard(const struct arguments *arguments, const struct guard *guard, bool never,
                      const char *label, struct strbuf *out, struct error *error);
// Copies PTX with names replaced.
void body_write_renamed(const struct map *renames, struct span text, struct strbuf *out);
// Copies a body's statements with names replaced, for a module other than its own.
void body_write_foreign(const struct map *renames, enum lines lines, struct span body,
                        struct strbuf *out);
