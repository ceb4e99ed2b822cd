// Applies recipes to a PTX module. A kernel's bodies may come from other compilations of the same
// source; they keep using this module's variables.
#pragma once

#include "code/ptx.h"
#include "code/recipe.h"

struct kernel_rewrite {
    const struct ptx_item *kernel; // in the baseline module
    struct recipe recipe;
    // Where each body comes from: one module for every guard, then one for the general body.
    const struct ptx_module **sources;
};

struct rewrites {
    struct kernel_rewrite *items;
    size_t count, capacity;
};

// The whole module, with these kernels rewritten.
bool rewrite_module(struct arena *arena, const struct ptx_module *baseline,
                    const struct rewrites *rewrites, struct span *text, struct error *error);
// A module with one rewritten kernel and only what it needs, and that kernel's fingerprint.
bool rewrite_alone(struct arena *arena, const struct ptx_module *baseline,
                   const struct kernel_rewrite *rewrite, struct span *text,
                   const char **fingerprint, struct error *error);
