#include "explain/operation.h"

#include "code/ptx_lex.h"

#include <fnmatch.h>
#include <math.h>

// Arithmetic follows the throughput of the units. A division stands for the sequence that ptxas
// expands it to, and a global access for a mix of cache hits and misses.
const struct class_definition operation_classes[OP_CLASS_COUNT] = {
    [OP_FREE] = {"move", "moves", 0, 0},
    [OP_FP32] = {"fp32", "FP32 operations", 1, 0},
    [OP_FP64] = {"fp64", "FP64 operations", 1, 1},
    [OP_FP16] = {"fp16", "FP16 operations", 1, 0},
    [OP_INTEGER] = {"integer", "integer and logic operations", 1, 0},
    [OP_CONVERT] = {"convert", "conversions", 4, 0},
    [OP_CONVERT_FP64] = {"convert_fp64", "FP64 conversions", 8, 1},
    [OP_IEEE_DIVIDE] = {"ieee_divide", "IEEE divisions and square roots", 16, 0},
    [OP_FP64_DIVIDE] = {"fp64_divide", "FP64 divisions and square roots", 28, 9},
    [OP_APPROXIMATE] = {"approximate", "approximate functions", 8, 0},
    [OP_INTEGER_DIVIDE] = {"integer_divide", "integer divisions", 20, 0},
    [OP_GLOBAL_LOAD] = {"global_load", "global loads", 32, 0},
    [OP_GLOBAL_STORE] = {"global_store", "global stores", 32, 0},
    [OP_SHARED] = {"shared", "shared-memory accesses", 4, 0},
    [OP_LOCAL_LOAD] = {"local_load", "local loads", 16, 0},
    [OP_LOCAL_STORE] = {"local_store", "local stores", 16, 0},
    [OP_CONSTANT_LOAD] = {"constant_load", "constant loads", 2, 0},
    [OP_TABLE_LOAD] = {"table_load", "maths-table loads", 4, 0},
    [OP_ATOMIC] = {"atomic", "atomics", 64, 0},
    [OP_TEXTURE] = {"texture", "texture and surface accesses", 32, 0},
    [OP_MATRIX] = {"matrix", "matrix operations", 16, 0},
    [OP_SYNCHRONISE] = {"synchronise", "barriers, fences and shuffles", 8, 0},
    [OP_BRANCH] = {"branch", "branches", 1, 0},
    [OP_CALL] = {"call", "calls", 8, 0},
};

// The first match counts, and what none matches is integer work. An access that names no state
// space is taken to be global.
static const struct {
    const char *pattern;
    enum operation_class class;
} rules[] = {
    {"@(mov|cvta|ret|exit|ld.param|st.param)?([.:]*)", OP_FREE},
    {"cvt.[su]+([0-9]).[su]+([0-9])", OP_FREE},
    {"cvt.*f64*", OP_CONVERT_FP64},
    {"cvt.*", OP_CONVERT},
    {"@(div|rem).[su]+([0-9])", OP_INTEGER_DIVIDE},
    {"*.@(approx|full).*", OP_APPROXIMATE},
    {"@(div|rcp|sqrt).*f32", OP_IEEE_DIVIDE},
    {"@(div|rcp|sqrt).*f64", OP_FP64_DIVIDE},
    {"@(ld|st)*.shared*", OP_SHARED},
    {"ld*.local*", OP_LOCAL_LOAD},
    {"st*.local*", OP_LOCAL_STORE},
    {"ld*.const*", OP_CONSTANT_LOAD},
    {"@(ld|ldu|cp.async.c[ag]).*", OP_GLOBAL_LOAD},
    {"st.*", OP_GLOBAL_STORE},
    {"@(atom|red).*", OP_ATOMIC},
    {"@(tex|tld4|suld|sust|sured).*", OP_TEXTURE},
    {"@(mma|wmma|wgmma|tcgen05).*", OP_MATRIX},
    {"@(bar|barrier|mbarrier|membar|fence|shfl|vote|match|redux).*", OP_SYNCHRONISE},
    {"@(bra|brx)?(.*)", OP_BRANCH},
    {"call?(.*)", OP_CALL},
    {"selp.*", OP_INTEGER},
    {"*.f64", OP_FP64},
    {"*.f32", OP_FP32},
    {"*f16?(x2)", OP_FP16},
};

static unsigned vector_length(struct span opcode) {
    if (ptx_opcode_has(opcode, "v2")) return 2;
    if (ptx_opcode_has(opcode, "v4")) return 4;
    return ptx_opcode_has(opcode, "v8") ? 8 : 1;
}

struct operation operation_classify(struct arena *arena, struct span opcode) {
    const char *text = span_copy(arena, opcode);
    size_t i = 0;
    while (i < COUNT_OF(rules) && fnmatch(rules[i].pattern, text, FNM_EXTMATCH) != 0) i++;
    return (struct operation){.class = i < COUNT_OF(rules) ? rules[i].class : OP_INTEGER,
                              .bytes = ptx_type_size(opcode) * vector_length(opcode),
                              .is_volatile = ptx_opcode_has(opcode, "volatile")};
}

double class_cost(enum operation_class class, const struct hardware *hardware) {
    return fmax(operation_classes[class].cost,
                operation_classes[class].fp64_cost * (double)hardware->fp64_ratio);
}

double operation_cost(const struct operation *operation, const struct hardware *hardware) {
    return operation->runs * class_cost(operation->class, hardware);
}

bool site_equal(struct site a, struct site b) {
    return a.line == b.line && text_equal(a.file, b.file);
}
