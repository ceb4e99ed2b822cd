// A PTX module as a list of top-level items, and what each of them refers to.
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "code/ptx_lex.h"

enum ptx_item_kind {
    PTX_HEADER, // .version, .target or .address_size
    PTX_OTHER,  // .file, .section, .pragma or .alias
    PTX_VARIABLE,
    PTX_FUNCTION,
    PTX_KERNEL,
};

struct ptx_item {
    enum ptx_item_kind kind;
    const char *name;       // NULL for a header or other directive
    struct span text;       // all of it
    struct span head;       // the text before the body, or all of it where there is none
    struct span parameters; // between the brackets after a function's name
    struct span body;       // between the braces; `text` is NULL for a declaration
};

struct ptx_module {
    VEC(struct ptx_item) items;
    struct map names; // to the definition, or to the declaration where there is none
};

struct ptx_items {
    const struct ptx_item **items;
    size_t count, capacity;
};

// The module points into `text`.
bool ptx_parse(struct arena *arena, struct span text, struct ptx_module *module,
               struct error *error);
bool ptx_read(struct arena *arena, const char *path, struct ptx_module *module,
              struct error *error);
const struct ptx_item *ptx_find(const struct ptx_module *module, struct span name);
// The kernels that have a body, in order.
struct ptx_items ptx_kernels(struct arena *arena, const struct ptx_module *module);
// `item`, then everything that it refers to directly or not, in order of first mention.
struct ptx_items ptx_closure(struct arena *arena, const struct ptx_module *module,
                             const struct ptx_item *item);
// Whether any instruction in these items has an opcode that starts with this part.
bool ptx_uses(const struct ptx_items *items, const char *opcode);
// Whether the text before the item's body has this word, such as ".maxntid" or ".shared".
bool ptx_head_has(const struct ptx_item *item, const char *word);
// The most threads in a block that __launch_bounds__ allows, or 0.
long ptx_block_bound(const struct ptx_item *kernel);
// Whether this is a table or string that the compiler made, which no other code can name or change.
bool ptx_is_private_constant(const struct ptx_item *item);
