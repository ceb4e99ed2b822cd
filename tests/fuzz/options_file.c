// The text of an options file. Its words, escaped and split again, are the same words.
#include "fuzz.h"
#include "nvcc/args.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct strvec words = {0};
    nvcc_split_words(&arena, arena_copy(&arena, data, size), "\"", &words);

    struct strbuf text = strbuf_new(&arena);
    VEC_EACH (word, &words) {
        nvcc_list_items(&arena, *word);
        const char *escaped = text_replace(&arena, *word, "\\", "\\\\");
        strbuf_printf(&text, "\"%s\"\n", text_replace(&arena, escaped, "\"", "\\\""));
    }
    struct strvec again = {0};
    require(nvcc_split_words(&arena, text.text, "\"", &again));
    require(text_equal(shell_join(&arena, &again), shell_join(&arena, &words)));
    arena_release(&arena);
    return 0;
}
