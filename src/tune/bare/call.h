// A --launch: `kernel<<<grid, block, shared>>>(arguments)`, with its expressions worked out.
#pragma once

#include "replay/protocol.h"
#include "tune/expression.h"

struct call_argument {
    const struct number_type *buffer; // the type of its elements; NULL for a scalar
    uint64_t count;                   // 0 to take all of the file
    const char *file;
    bool random;               // from `value` up to, but not including, `high`
    struct number value, high; // the scalar, or what fills the buffer
};

struct kernel_call {
    const char *kernel;
    struct dimensions dimensions;
    uint32_t shared_bytes;
    VEC(struct call_argument) arguments;
};

bool call_parse(struct arena *arena, const char *text, const struct macros *macros,
                struct kernel_call *call, struct error *error);
// A text with no macros, which parses to the same call.
const char *call_format(struct arena *arena, const struct kernel_call *call);
// Such as "blur<<<dim3(64, 512), 128>>>".
const char *call_format_head(struct arena *arena, const struct kernel_call *call);
// Which of the mangled names is the kernel `name`. A template's arguments may be left out if it has
// one instance.
bool call_find_kernel(struct arena *arena, const char *name, const struct strvec *symbols,
                      size_t *index, struct error *error);
