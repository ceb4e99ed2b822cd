#include "replay/library/instructions.h"

#include "base/file.h"
#include "code/symbol.h"

#include <errno.h>
#include <fcntl.h>

static void describe_kernel(struct arena *arena, struct watched_kernel *kernel,
                            const struct message *message, uint32_t process) {
    const void *content = message->bytes;
    if (message->kind == MESSAGE_ARGUMENT)
        VEC_PUSH(arena, &kernel->arguments, *(const struct place *)content);
    if (message->kind == MESSAGE_FIELD)
        VEC_PUSH(arena, &kernel->fields, *(const struct watched_field *)content);
    if (message->kind == MESSAGE_STOP && ((const struct stop *)content)->process == process)
        VEC_PUSH(arena, &kernel->stops, *(const struct stop *)content);
    if (message->kind == MESSAGE_VARIABLE) {
        const struct watched_variable *variable = content;
        VEC_PUSH(arena, &kernel->variables,
                 (struct variable){message->bytes + sizeof *variable, variable->is_constant});
    }
}

static bool take_number(struct arena *arena, struct instructions *instructions,
                        struct error *error) {
    for (;; instructions->process++) {
        const char *path =
            arena_printf(arena, "%s/record.%u", instructions->directory, instructions->process);
        instructions->record = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (instructions->record >= 0) return true;
        if (errno != EEXIST) return error_errno(error, "cannot write %s", path);
    }
}

bool instructions_read(struct arena *arena, const char *directory,
                       struct instructions *instructions, struct error *error) {
    *instructions = (struct instructions){.directory = arena_strdup(arena, directory)};
    struct strbuf content;
    if (!file_read(arena, arena_printf(arena, "%s/instructions", directory), FILE_LIMIT_GENERATED,
                   &content, error) ||
        !take_number(arena, instructions, error))
        return false;
    struct watched_kernel *kernel = NULL;
    uint32_t count = 0;
    for (struct message message; message_take(arena, &content, &message);) {
        if (message.kind == MESSAGE_SETUP) {
            memcpy(&instructions->setup, message.bytes, sizeof instructions->setup);
        } else if (message.kind == MESSAGE_CUPTI) {
            strvec_push(arena, &instructions->cupti_names, message.bytes);
        } else if (message.kind == MESSAGE_REFERENCE) {
            instructions->reference = message.bytes;
        } else if (message.kind == MESSAGE_KERNEL) {
            kernel = ARENA_NEW(arena, struct watched_kernel, 1);
            kernel->index = count++;
            map_put_text(arena, &instructions->kernels, message.bytes, kernel);
        } else if (kernel) {
            describe_kernel(arena, kernel, &message, instructions->process);
        }
    }
    return true;
}

struct watched_kernel *instructions_kernel(struct arena *arena, struct instructions *instructions,
                                           const char *symbol) {
    struct watched_kernel **known = map_get_text(&instructions->symbols, symbol);
    if (!known) {
        known = ARENA_NEW(arena, struct watched_kernel *, 1);
        *known = map_get_text(&instructions->kernels, symbol_stable(arena, symbol));
        map_put_text(arena, &instructions->symbols, arena_strdup(arena, symbol), known);
    }
    return *known;
}
