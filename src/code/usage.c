#include "code/usage.h"

#include "code/demangle.h"

// A register's origins are the 8-byte fields that its value may derive from, one bit each.
enum { MOST_TRACED = 64, MOST_PASSES = 8 };

struct tracer {
    struct arena *scratch;
    struct usage *usage;
    struct map origins;
    size_t traced[MOST_TRACED]; // the field of each bit
    size_t traced_count;
    bool changed;
};

static uint64_t origins_of(const struct tracer *tracer, struct span rest) {
    uint64_t all = 0;
    for (struct span token; ptx_next_token(&rest, &token);) {
        const uint64_t *origins = map_get(&tracer->origins, token.text, token.length);
        all |= origins ? *origins : 0;
    }
    return all;
}

static void add_origins(struct tracer *tracer, struct span destination, uint64_t more) {
    if (!more) return;
    uint64_t *origins = map_get(&tracer->origins, destination.text, destination.length);
    if (!origins) {
        origins = ARENA_NEW(tracer->scratch, uint64_t, 1);
        map_put(tracer->scratch, &tracer->origins, destination.text, destination.length, origins);
    }
    tracer->changed |= (more & ~*origins) != 0;
    *origins |= more;
}

static size_t field_index(struct arena *arena, struct usage *usage, const struct field *field) {
    VEC_EACH (used, &usage->fields) {
        if (used->field.argument == field->argument && used->field.offset == field->offset &&
            used->field.size == field->size)
            return (size_t)(used - usage->fields.items);
    }
    VEC_PUSH(arena, &usage->fields, (struct used_field){.field = *field});
    return usage->fields.count - 1;
}

static void read_fields(struct arena *arena, struct tracer *tracer, struct span rest) {
    struct field fields[MOST_FIELDS_IN_A_LOAD];
    for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);) {
        size_t count = arguments_loaded_by(&tracer->usage->arguments, &statement, fields);
        for (size_t i = 0; i < count; i++) {
            size_t index = field_index(arena, tracer->usage, &fields[i]);
            if (fields[i].size != 8 || fields[i].type == 'f' || tracer->traced_count == MOST_TRACED)
                continue;
            tracer->traced[tracer->traced_count] = index;
            add_origins(tracer, fields[i].destination, 1ULL << tracer->traced_count++);
        }
    }
}

static void trace(struct tracer *tracer, struct span rest) {
    static const char *const keep_address[] = {"mov",  "cvta", "add", "sub",
                                               "selp", "and",  "or",  "mad"};
    for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);) {
        for (size_t i = 0; i < COUNT_OF(keep_address); i++) {
            struct span destination;
            if (ptx_opcode_is(statement.opcode, keep_address[i]) &&
                ptx_next_operand(&statement.operands, &destination))
                add_origins(tracer, destination, origins_of(tracer, statement.operands));
        }
    }
}

static enum element_type stored_type(struct span opcode) {
    struct span type = ptx_opcode_type(opcode);
    if (span_is(type, "f32")) return ELEMENT_F32;
    if (span_is(type, "f64")) return ELEMENT_F64;
    if (span_starts_with(type, "f16")) return ELEMENT_F16;
    return span_starts_with(type, "bf16") ? ELEMENT_BF16 : ELEMENT_EXACT;
}

// An index of 8 bytes can reach an address too, but only a pointer passes through cvta.
static void classify(struct tracer *tracer, struct span rest) {
    for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);) {
        struct span opcode = statement.opcode;
        bool converts = ptx_opcode_is(opcode, "cvta");
        bool stores = ptx_opcode_is(opcode, "st") || ptx_opcode_is(opcode, "red") ||
                      ptx_opcode_is(opcode, "atom");
        struct span source = {0};
        if (converts || ptx_opcode_is(opcode, "atom"))
            ptx_next_operand(&statement.operands, &source);
        if (!(converts || stores) || !ptx_next_operand(&statement.operands, &source)) continue;
        uint64_t origins = origins_of(tracer, source);
        for (size_t bit = 0; bit < tracer->traced_count; bit++) {
            struct used_field *used = &tracer->usage->fields.items[tracer->traced[bit]];
            if (!(origins >> bit & 1)) continue;
            used->is_pointer |= converts;
            if (stores) used->pointee = element_merge(used->pointee, stored_type(opcode));
        }
    }
}

// What a parameter's C++ type says of the data behind it. A char or void pointer says nothing.
static enum element_type declared_pointee(struct arena *arena, const char *declared) {
    static const struct {
        const char *name;
        enum element_type type;
    } types[] = {
        {"float", ELEMENT_F32},        {"double", ELEMENT_F64},  {"__half", ELEMENT_F16},
        {"__nv_bfloat", ELEMENT_BF16}, {"int", ELEMENT_EXACT},   {"uint", ELEMENT_EXACT},
        {"long", ELEMENT_EXACT},       {"short", ELEMENT_EXACT}, {"bool", ELEMENT_EXACT},
    };
    struct strvec words = {0};
    strvec_split(arena, &words, text_replace(arena, declared, "unsigned ", ""), " *(");
    if (!words.count || strchr(declared, '*') != strrchr(declared, '*')) return ELEMENT_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        // Vector types, such as float4, end in digits.
        const char *tail = text_after(words.items[0], types[i].name);
        if (tail && !tail[strspn(tail, "0123456789")]) return types[i].type;
    }
    return ELEMENT_UNKNOWN;
}

static void apply_signature(struct arena *scratch, const struct ptx_item *kernel,
                            struct usage *usage) {
    struct strvec declared = demangle_parameters(scratch, kernel->name);
    if (declared.count != usage->arguments.list.count) return;
    VEC_EACH (used, &usage->fields) {
        const char *type = declared.items[used->field.argument];
        if (used->field.size != 8 || !(text_ends_with(type, "*") || strstr(type, "(*) [")))
            continue;
        enum element_type pointee = declared_pointee(scratch, type);
        used->is_pointer = true;
        if (pointee != ELEMENT_UNKNOWN) used->pointee = pointee;
    }
}

bool usage_read(struct arena *arena, const struct ptx_item *kernel, struct usage *usage,
                struct error *error) {
    *usage = (struct usage){0};
    if (!arguments_read(arena, kernel, &usage->arguments, error)) return false;
    struct arena scratch = {0};
    struct tracer tracer = {.scratch = &scratch, .usage = usage};
    read_fields(arena, &tracer, kernel->body);
    for (int pass = 0; tracer.changed && pass < MOST_PASSES; pass++) {
        tracer.changed = false;
        trace(&tracer, kernel->body);
    }
    classify(&tracer, kernel->body);
    apply_signature(&scratch, kernel, usage);
    for (size_t i = 0; i < 3; i++) {
        // These match %tid and %ntid, %ctaid and %nctaid: a dimension bounds its index.
        usage->reads_block[i] =
            span_contains(kernel->body, arena_printf(&scratch, "tid.%c", "xyz"[i]));
        usage->reads_grid[i] =
            span_contains(kernel->body, arena_printf(&scratch, "ctaid.%c", "xyz"[i]));
    }
    arena_release(&scratch);
    return true;
}

const char *usage_replay_obstacle(const struct ptx_items *closure) {
    if (ptx_uses(closure, "sust") || ptx_uses(closure, "sured")) return "it writes to a surface";
    if (ptx_uses(closure, ".callprototype")) return "it calls through function pointers";
    VEC_EACH (item, closure) {
        const char *name = (*item)->name;
        if (!ptx_head_has(*item, ".extern") || ptx_head_has(*item, ".shared")) continue;
        if (text_equal(name, "malloc") || text_equal(name, "free"))
            return "it uses the device heap";
        if (!text_equal(name, "vprintf") && !text_equal(name, "__assertfail"))
            return "it uses code or data of another file";
    }
    return NULL;
}
