// A recipe on the first line, then PTX to apply it to.
#include "code/fingerprint.h"
#include "code/rewrite.h"
#include "code/usage.h"
#include "explain/work.h"
#include "fuzz.h"

static void rewrite_kernel(struct arena *arena, const struct ptx_module *module,
                           const struct ptx_item *kernel, const struct recipe *recipe) {
    struct error error;
    struct usage usage;
    struct span text;
    const char *fingerprint = NULL;
    // A second module at another address is treated as another compilation.
    struct ptx_module other = *module;
    struct kernel_rewrite rewrite = {
        kernel, *recipe, ARENA_NEW(arena, const struct ptx_module *, recipe->guards.count + 1)};
    for (size_t i = 0; i <= recipe->guards.count; i++) rewrite.sources[i] = i % 2 ? &other : module;
    if (usage_read(arena, kernel, &usage, &error)) {
        VEC_EACH (used, &usage.fields)
            require(used->field.offset + used->field.size <=
                    usage.arguments.list.items[used->field.argument].size);
    }
    if (rewrite_alone(arena, module, &rewrite, &text, &fingerprint, &error))
        require(strlen(fingerprint) == 16);
    rewrite_module(arena, module, &(struct rewrites){&rewrite, 1, 1}, &text, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error;
    struct recipe recipe;
    struct ptx_module module;
    const char *text = arena_copy(&arena, data, size);
    const char *rest = strchrnul(text, '\n');
    if (!recipe_parse(&arena, span_copy(&arena, span_between(text, rest)), &recipe, &error))
        recipe = (struct recipe){0};
    if (ptx_parse(&arena, span_of(rest), &module, &error)) {
        struct ptx_items kernels = ptx_kernels(&arena, &module);
        fingerprint_module(&arena, &module);
        VEC_EACH (kernel, &kernels) rewrite_kernel(&arena, &module, *kernel, &recipe);
        struct work_reader reader = work_reader_open(&arena, &module, "/kit");
        VEC_EACH (kernel, &kernels) work_read(&reader, *kernel);
    }
    arena_release(&arena);
    return 0;
}
