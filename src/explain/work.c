#include "explain/work.h"

#include "explain/doubles.h"

// With nothing inlined, following every call could take for ever.
enum { MOST_OPERATIONS = 200000, DEEPEST_CALL = 64 };

struct function {
    struct listing listing;
    bool means_double;
    bool active; // it is among the callers of what is being read
};

struct work_reader work_reader_open(struct arena *arena, const struct ptx_module *module,
                                    const char *toolkit) {
    return (struct work_reader){
        .module = module,
        .listings = {.arena = arena, .sites = sites_open(arena, module, toolkit)}};
}

static struct function *function_of(struct work_reader *reader, const struct ptx_item *item) {
    struct function *function = map_get_text(&reader->functions, item->name);
    if (function) return function;
    function = ARENA_NEW(reader->listings.arena, struct function, 1);
    function->listing = listing_read(&reader->listings, item);
    // The maths library's functions take doubles however they came to be called.
    function->means_double = (item->kind == PTX_KERNEL || function->listing.start.file) &&
                             doubles_in_code(&function->listing);
    map_put_text(reader->listings.arena, &reader->functions, item->name, function);
    return function;
}

// NULL for a function of another file, and for the maths library's path for huge arguments.
static const struct ptx_item *callee_of(const struct work_reader *reader, struct span operands) {
    for (struct span token; ptx_next_token(&operands, &token);) {
        const struct ptx_item *item = ptx_find(reader->module, token);
        if (item && item->kind == PTX_FUNCTION && item->body.text &&
            !text_starts_with(item->name, "__internal_trig_reduction_slowpath"))
            return item;
    }
    return NULL;
}

static void add_function(struct work_reader *reader, const struct ptx_item *item,
                         struct operation call, int depth, struct work *work) {
    struct function *function = function_of(reader, item);
    if (function->active || depth > DEEPEST_CALL) return;
    function->active = true;
    work->means_double |= function->means_double;
    VEC_EACH (instruction, &function->listing.list) {
        struct operation operation = instruction->operation;
        if (operation.class == OP_FREE || operation.runs <= 0) continue;
        operation.runs *= call.runs;
        if (!operation.site.file) operation.site = call.site;
        VEC_PUSH(reader->listings.arena, &work->operations, operation);
        if (operation.class != OP_CALL || work->operations.count > MOST_OPERATIONS) continue;
        const struct ptx_item *callee = callee_of(reader, instruction->statement.operands);
        if (callee) add_function(reader, callee, operation, depth + 1, work);
    }
    function->active = false;
}

struct work work_read(struct work_reader *reader, const struct ptx_item *kernel) {
    struct work work = {.start = function_of(reader, kernel)->listing.start};
    add_function(reader, kernel, (struct operation){.runs = 1}, 0, &work);
    return work;
}

struct mix work_mix(const struct work *work, const struct hardware *hardware) {
    struct mix mix = {0};
    VEC_EACH (operation, &work->operations) {
        mix.counts[operation->class]++;
        mix.runs[operation->class] += operation->runs;
        mix.cost += operation_cost(operation, hardware);
        if (operation->class != OP_GLOBAL_LOAD) continue;
        mix.loaded_bytes += operation->runs * operation->bytes;
        for (unsigned i = 0; i < LOAD_WIDTH_COUNT; i++)
            mix.load_widths[i] += operation->bytes == 1U << i;
    }
    return mix;
}
