// A lock file. What is read can be written, and the quick reader then finds each file's results.
#include "config/lock_format.h"
#include "fuzz.h"

static size_t count_for(const struct lock *lock, const char *file) {
    size_t count = 0;
    VEC_EACH (result, &lock->results) count += text_equal(result->file, file);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct error error;
    struct lock lock;
    struct strbuf text = strbuf_new(&arena);
    lock_parse(&arena, "lock", (const char *)data, size, "a.cu", &lock, &error);
    if (lock_parse(&arena, "lock", (const char *)data, size, NULL, &lock, &error) &&
        lock_emit(&lock, &text, &error)) {
        VEC_EACH (result, &lock.results) {
            struct lock part;
            require(
                lock_parse(&arena, "lock", text.text, text.length, result->file, &part, &error));
            require(part.results.count == count_for(&lock, result->file));
        }
    }
    arena_release(&arena);
    return 0;
}
