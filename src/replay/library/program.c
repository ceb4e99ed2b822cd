#include "replay/library/program.h"

#include "base/file.h"
#include "replay/library/activity.h"
#include "replay/library/session.h"

// Waiting for the device is an error during a capture.
static bool may_take_outputs(const struct program *program) {
    return !program->instructions.setup.replay && program->captures == 0;
}

void program_launch(struct program *program, struct launch *launch) {
    launch->kernel = launch->symbol ? instructions_kernel(&program->arena, &program->instructions,
                                                          launch->symbol)
                                    : NULL;
    if (!launch->kernel) return;
    launch->captured = program->captures > 0;
    struct field_value values[launch->kernel->fields.count + 1];
    launch_read_fields(launch, &program->allocations, values);
    if (!program->instructions.setup.replay)
        recorder_add(&program->arena, &program->recorder, launch, values);
    VEC_EACH (stop, &launch->kernel->stops) {
        if (stop->ordinal == launch->kernel->launches && !launch->captured)
            session_serve(&program->instructions, &program->allocations, launch, *stop);
    }
    launch->kernel->launches++;
}

void program_allocate(struct program *program, struct allocation allocation) {
    // Memory that is allocated during a capture exists only while the graph runs.
    if (program->captures > 0) return;
    allocation.serial = program->allocations_made++;
    allocations_add(&program->arena, &program->allocations, allocation);
}

void program_alias(struct program *program, uint64_t address) {
    struct allocation *allocation = allocations_find(&program->allocations, address);
    if (allocation) allocation->given = true;
}

// Under WSL the host faults on managed memory while any kernel runs, so a copy into it is not read
// here. The whole block is fetched when it goes.
void program_copy(struct program *program, CUcontext context, const struct copy *copy) {
    struct allocation *target = allocations_find(&program->allocations, copy->destination);
    if (target && target->kind == MEMORY_MANAGED) {
        const struct allocation *source = allocations_find(&program->allocations, copy->source);
        target->given = true;
        if (source) target->element = element_merge(target->element, source->element);
    } else if (may_take_outputs(program)) {
        outputs_add_copy(&program->outputs, &program->allocations, context, copy);
    }
}

void program_free(struct program *program, uint64_t address) {
    struct allocation *allocation = allocations_find(&program->allocations, address);
    if (!allocation) return;
    if (may_take_outputs(program)) outputs_add_allocation(&program->outputs, allocation);
    allocations_remove(&program->allocations, allocation);
}

static int by_serial(const void *a, const void *b) {
    uint64_t first = ((const struct allocation *)a)->serial;
    uint64_t second = ((const struct allocation *)b)->serial;
    return ORDER(first, second);
}

void program_end_context(struct program *program, CUcontext context) {
    struct arena scratch = {0};
    struct allocations ending = {0};
    size_t kept = 0;
    VEC_EACH (allocation, &program->allocations) {
        if (!context || allocation->context == context)
            VEC_PUSH(&scratch, &ending, *allocation);
        else
            program->allocations.items[kept++] = *allocation;
    }
    program->allocations.count = kept;
    // Addresses vary between runs; the order of allocation does not.
    VEC_SORT(&ending, by_serial);
    for (size_t i = 0; i < ending.count && may_take_outputs(program); i++)
        outputs_add_allocation(&program->outputs, &ending.items[i]);
    arena_release(&scratch);
    activity_flush();
}

void program_finish(struct program *program) {
    struct error error;
    if (program->instructions.setup.replay) return;
    program_end_context(program, NULL);
    if (!activity_check(&error))
        message_add_text(&program->record, MESSAGE_NO_CUPTI, error.message);
    recorder_finish(&program->arena, &program->recorder, &program->record);
    message_add(&program->record, MESSAGE_COMPLETE, NULL, 0, NULL, 0);
    fd_write_all(program->instructions.record, program->record.text, program->record.length);
}
