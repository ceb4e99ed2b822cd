// A --launch. What is read can be written, and then reads as the same call.
#include "fuzz.h"
#include "tune/bare/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct macros macros = {0};
    struct error error;
    struct kernel_call call;
    struct kernel_call again;
    map_put_text(&arena, &macros.map, "BX", "16");
    map_put_text(&arena, &macros.map, "N", "BX << 8");
    if (call_parse(&arena, arena_copy(&arena, data, size), &macros, &call, &error)) {
        const char *text = call_format(&arena, &call);
        require(call_parse(&arena, text, NULL, &again, &error));
        require(memcmp(&call.dimensions, &again.dimensions, sizeof call.dimensions) == 0);
        require(again.arguments.count == call.arguments.count);
        for (size_t i = 0; i < call.arguments.count; i++) {
            const struct call_argument *argument = &call.arguments.items[i];
            char bytes[4 * sizeof(double)];
            require(number_value(argument->value) == number_value(again.arguments.items[i].value));
            require(!argument->buffer || argument->file ||
                    buffer_fill(argument, i, 0, 4, bytes, &error));
        }
    }
    arena_release(&arena);
    return 0;
}
