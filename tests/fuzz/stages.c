// What `nvcc --dryrun` prints.
#include "nvcc/stages.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error;
    struct stages stages;
    bool parsed = stages_parse(&arena, arena_copy(&arena, data, size), &stages, &error);
    for (size_t i = 0; parsed && i < stages.list.count; i++) {
        const struct stage *stage = &stages.list.items[i];
        stages_preprocessed(&arena, &stages, stage);
        if (stage->kind == STAGE_PTXAS) require(stage->source && stage->producer->input);
    }
    arena_release(&arena);
    return 0;
}
