// An nvcc command line, one word to a line.
#include "fuzz.h"
#include "nvcc/summary.h"
#include "nvcc/targets.h"
#include "nvcc/trust.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error;
    struct strvec words = {0};
    strvec_split(&arena, &words, arena_copy(&arena, data, size), "\n");
    struct nvcc_args args = nvcc_args_parse(&arena, &words);
    nvcc_summarise(&arena, &args);
    nvcc_targets(&arena, &args);

    struct strvec again = {0};
    VEC_EACH (arg, &args.list) {
        nvcc_arg_push(&arena, &again, arg);
        if (nvcc_arg_trusted(&arena, arg, true, &error))
            require(!strpbrk(arg->value ? arg->value : arg->word, "$`;"));
    }
    require(text_equal(shell_join(&arena, &again), shell_join(&arena, &words)));
    arena_release(&arena);
    return 0;
}
