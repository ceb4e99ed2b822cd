// A space of settings for whole files: every combination of some axes' values that is allowed.
#pragma once

#include "tune/expression.h"

struct axis {
    const char *name; // of its macro; NULL if the values are flags, of which "" adds nothing
    struct strvec values;
};

struct grid {
    VEC(struct axis) axes;
    VEC(uint32_t) points; // ascending; each has a digit for every axis, the first the lowest
};

// From NAME=a,b,c.
bool grid_add_param(struct arena *arena, struct grid *grid, const char *text, struct error *error);
// Lists the points at which every condition holds.
bool grid_fill(struct arena *arena, struct grid *grid, const struct strvec *conditions,
               struct error *error);
// The place of each axis's value.
void grid_digits(const struct grid *grid, uint32_t point, uint32_t *digits);
struct strvec grid_flags(struct arena *arena, const struct grid *grid, uint32_t point);
// Where a point stands among the grid's, if it is one of them.
bool grid_find(const struct grid *grid, uint32_t point, size_t *place);
// The same for the point with exactly these macros.
bool grid_find_flags(struct arena *arena, const struct grid *grid, const struct strvec *flags,
                     size_t *place);
// Gives each macro its value at the point.
void grid_bind(struct arena *arena, const struct grid *grid, uint32_t point, struct macros *macros);

enum { MOST_AXES = 32 };
