// Preprocessed CUDA source.
#include "code/source.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error;
    struct guard guard;
    struct span source = {arena_copy(&arena, data, size), size};
    size_t suffixes = source_demote_literals(&arena, &source, "/cuda");
    require(source.length == size + suffixes);
    require(guard_parse(&arena, "arg0+0.align=16,arg1+4.u32=5,block.x=8", &guard, &error));
    size_t edits = source_assume(&arena, &source, "k", &guard);
    require((source.length > size + suffixes) == (edits > 0));
    arena_release(&arena);
    return 0;
}
