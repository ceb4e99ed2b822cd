#include "replay/library/outputs.h"

#include "base/file.h"
#include "replay/library/thread.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

// Past this, outputs are only hashed, and so must keep their bits.
static const uint64_t most_kept_bytes = 8ULL << 30;

enum { PIECE = 1 << 20 };

// In a file of kept outputs, this stands before each one's bytes.
struct kept_output {
    uint64_t hash, stored_size;
};

struct outputs outputs_new(struct arena *arena, const struct instructions *instructions,
                           struct strbuf *record) {
    struct outputs outputs = {
        .record = record, .tolerance = instructions->setup.tolerance, .kept = -1, .reference = -1};
    const char *name = arena_printf(arena, "outputs.%u", instructions->process);
    if (instructions->setup.keep_outputs)
        outputs.kept = open(arena_printf(arena, "%s/%s", instructions->directory, name),
                            O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (instructions->reference)
        outputs.reference =
            open(arena_printf(arena, "%s/%s", instructions->reference, name), O_RDONLY | O_CLOEXEC);
    return outputs;
}

static void keep(struct outputs *outputs, const void *bytes, const struct output *output) {
    bool wanted =
        element_size(output->element) && outputs->kept_bytes + output->size <= most_kept_bytes;
    struct kept_output kept = {output->hash, wanted ? output->size : 0};
    outputs->kept_bytes += kept.stored_size;
    if (fd_write_all(outputs->kept, &kept, sizeof kept) &&
        fd_write_all(outputs->kept, bytes, kept.stored_size))
        return;
    // What is missing from a full disk counts as different.
    close(outputs->kept);
    outputs->kept = -1;
}

static struct difference compare_with_kept(const struct outputs *outputs, const char *bytes,
                                           const struct output *output) {
    static struct word piece[PIECE / sizeof(struct word)];
    static const struct difference wrong = {.deviation = DEVIATION_WRONG};
    struct difference total = {0};
    struct kept_output kept;
    if (!fd_read_all(outputs->reference, &kept, sizeof kept)) return wrong;
    if (kept.hash == output->hash || kept.stored_size != output->size) {
        lseek(outputs->reference, (off_t)kept.stored_size, SEEK_CUR);
        return kept.hash == output->hash ? total : wrong;
    }
    for (size_t done = 0; done < output->size; done += PIECE) {
        size_t size = MIN(output->size - done, PIECE);
        if (!fd_read_all(outputs->reference, piece, size)) return wrong;
        difference_merge(&total, compare_bytes(bytes + done, piece, size, output->element,
                                               outputs->tolerance, 0, 1));
    }
    return total;
}

static void add(struct outputs *outputs, const void *bytes, size_t size,
                enum element_type element) {
    struct output output = {.size = size, .hash = hash_bytes(0, bytes, size), .element = element};
    if (outputs->kept >= 0) keep(outputs, bytes, &output);
    if (outputs->reference >= 0) output.difference = compare_with_kept(outputs, bytes, &output);
    message_add(outputs->record, MESSAGE_OUTPUT, &output, sizeof output, NULL, 0);
}

static bool is_on_device(uint64_t address) {
    unsigned type = 0;
    return driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) ==
               CUDA_SUCCESS &&
           type == CU_MEMORYTYPE_DEVICE;
}

struct arrival {
    const struct copy *copy;
    bool on_host;
};

static void await_copy(void *argument) {
    struct arrival *arrival = argument;
    const struct copy *copy = arrival->copy;
    arrival->on_host =
        !copy->may_be_elsewhere || (is_on_device(copy->source) && !is_on_device(copy->destination));
    if (!arrival->on_host || !copy->asynchronous) return;
    // Another thread's own stream cannot be named from this one.
    CUresult result = copy->stream == CU_STREAM_PER_THREAD
                          ? driver.cuCtxSynchronize()
                          : driver.cuStreamSynchronize(copy->stream);
    arrival->on_host = result == CUDA_SUCCESS;
}

static enum element_type element_at(const struct allocations *allocations,
                                    const struct copy *copy) {
    const struct allocation *source = allocations_find(allocations, copy->source);
    uint32_t size = source ? element_size(source->element) : 0;
    return size && (copy->source - source->address) % size == 0 && copy->width % size == 0
               ? source->element
               : ELEMENT_EXACT;
}

void outputs_add_copy(struct outputs *outputs, const struct allocations *allocations,
                      CUcontext context, const struct copy *copy) {
    struct arrival arrival = {copy, true};
    if (copy->may_be_elsewhere || copy->asynchronous) thread_run(context, await_copy, &arrival);
    if (!arrival.on_host) return;
    const char *bytes = address_as_pointer(copy->destination);
    size_t rows = copy->height * copy->depth;
    struct arena scratch = {0};
    if (rows > 1) {
        char *packed = arena_alloc(&scratch, rows, copy->width);
        for (size_t row = 0; row < rows; row++)
            memcpy(packed + row * copy->width,
                   bytes +
                       (row / copy->height * copy->slice_height + row % copy->height) * copy->pitch,
                   copy->width);
        bytes = packed;
    }
    add(outputs, bytes, rows * copy->width, element_at(allocations, copy));
    arena_release(&scratch);
}

struct download {
    const struct allocation *allocation;
    void *bytes;
    bool arrived;
};

static void fetch(void *argument) {
    struct download *download = argument;
    download->arrived =
        driver.cuCtxSynchronize() == CUDA_SUCCESS &&
        driver.cuMemcpyAsync((uintptr_t)download->bytes, download->allocation->address,
                             download->allocation->size, NULL) == CUDA_SUCCESS &&
        driver.cuStreamSynchronize(NULL) == CUDA_SUCCESS;
}

void outputs_add_allocation(struct outputs *outputs, const struct allocation *allocation) {
    if (!allocation->given || (allocation->kind == MEMORY_DEVICE && !allocation->in_graph)) return;
    struct arena scratch = {0};
    struct download download = {allocation, arena_alloc(&scratch, allocation->size, 1), false};
    thread_run(allocation->context, fetch, &download);
    if (download.arrived) add(outputs, download.bytes, allocation->size, allocation->element);
    arena_release(&scratch);
}
