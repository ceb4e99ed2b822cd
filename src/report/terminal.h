// Text for a terminal: 80 columns, and colour where it is wanted.
#pragma once

#include "base/text.h"

#include <stdio.h>

enum { TERMINAL_WIDTH = 80 };

enum style { STYLE_PLAIN, STYLE_STRONG, STYLE_GOOD, STYLE_WARNING };

// False for a pipe, a dumb terminal, or where NO_COLOR is set.
bool terminal_has_colour(FILE *stream);
bool terminal_is_interactive(FILE *stream);
// Writes words wrapped to the width: the first line after `lead`, later ones indented as far.
void terminal_paragraph(FILE *stream, enum style style, const char *lead, const char *text);
// At most `width` columns, cut in the middle if need be, with control characters replaced.
const char *terminal_fit(struct arena *arena, const char *text, size_t width);
// Three digits and a unit, such as "1.25 ms".
const char *format_seconds(struct arena *arena, double seconds);
