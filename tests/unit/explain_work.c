#include "unit.h"

#include "explain/doubles.h"
#include "explain/flow.h"
#include "explain/kernels.h"

static const struct hardware hopper = {65536, 65536,  255,   2048,   1024, 32,
                                       32,    233472, 49152, 232448, 1024, 2};

// `before` stands ahead of a kernel with this body.
static struct work work_of(const char *before, const char *body) {
    const char *text = arena_printf(&test_arena,
                                    "%s\n.entry k() {\n%s\n}\n.file 1 \"/src/caf\\303\\251.cu\"\n"
                                    ".file 2 \"/kit/include/math.h\"\n",
                                    before, body);
    struct ptx_module module;
    assert_ok(ptx_parse(&test_arena, span_of(text), &module, &test_error));
    struct work_reader reader = work_reader_open(&test_arena, &module, "/kit");
    return work_read(&reader, ptx_find(&module, span_of("k")));
}

static long fp32_runs(const char *before, const char *body) {
    struct work work = work_of(before, body);
    return (long)work_mix(&work, &hopper).runs[OP_FP32];
}

#define WORK "add.f32 %f1, %f1, %f1;\n"
#define UNTIL(step, bound, label) \
    "add.s32 %r1, %r1, " step "; setp.ne.s32 %p1, %r1, " bound "; @%p1 bra " label ";\n"

TEST(opcodes_are_classified) {
    static const struct {
        const char *opcode;
        enum operation_class class;
        unsigned bytes;
    } cases[] = {
        {"ld.global.nc.v4.f32", OP_GLOBAL_LOAD, 16},
        {"ld.u8", OP_GLOBAL_LOAD, 1},
        {"ld.param.f64", OP_FREE, 8},
        {"st.volatile.shared::cta.b32", OP_SHARED, 4},
        {"div.rn.ftz.f32", OP_IEEE_DIVIDE, 4},
        {"div.full.f32", OP_APPROXIMATE, 4},
        {"sqrt.rn.f64", OP_FP64_DIVIDE, 8},
        {"rem.u64", OP_INTEGER_DIVIDE, 8},
        {"cvt.rn.f32.f64", OP_CONVERT_FP64, 8},
        {"cvt.s64.s32", OP_FREE, 4},
        {"fma.rn.bf16x2", OP_FP16, 4},
        {"atom.global.add.f64", OP_ATOMIC, 8},
        {"selp.f64", OP_INTEGER, 8},
        {"bra.uni", OP_BRANCH, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct operation operation = operation_classify(&test_arena, span_of(cases[i].opcode));
        if (operation.class != cases[i].class || operation.bytes != cases[i].bytes)
            fail_msg("%s is class %d of %u bytes", cases[i].opcode, operation.class,
                     operation.bytes);
    }
}

TEST(loops_multiply_their_bodies) {
    assert_int_equal(fp32_runs("", "A:" WORK UNTIL("1", "10", "A") WORK), 11);
    assert_int_equal(fp32_runs("", "A:" WORK UNTIL("1", "%r2", "A")), ASSUMED_TRIPS);
    assert_int_equal(fp32_runs("", "A: B:" WORK), 1);
    assert_int_equal(
        fp32_runs("", "A: mov.u32 %r1, 0; B:" WORK UNTIL("1", "5", "B") UNTIL("1", "3", "A")), 15);
}

TEST(unrolling_adds_no_work_but_the_remainder) {
    assert_int_equal(fp32_runs("", "A:" WORK WORK UNTIL("2", "10", "A")), 10);
    assert_int_equal(
        fp32_runs("", "A:" WORK WORK UNTIL("-2", "0", "A") "B: .pragma \"nounroll\";" WORK UNTIL(
                          "-1", "0", "B")),
        ASSUMED_TRIPS + 1);
}

TEST(a_jump_backwards_is_not_always_a_loop) {
    assert_int_equal(fp32_runs("", "@%p1 bra B; A:" WORK "ret; B:" WORK "bra.uni A;"), 2);
}

TEST(the_cases_of_a_jump_table_all_count) {
    assert_int_equal(fp32_runs("", "brx.idx %r1, T; A:" WORK "bra C; B:" WORK "C: ret;"), 2);
}

TEST(the_path_for_huge_angles_does_not_count) {
    assert_int_equal(fp32_runs("", "setp.ltu.f32 %p1, %f1, 0f47CE4780; @%p1 bra A;" WORK "A: ret;"),
                     1);
    assert_int_equal(fp32_runs("", "setp.ge.f32 %p1, %f1, 0f47CE4780; @%p1 bra A; ret; A:" WORK),
                     1);
    assert_int_equal(fp32_runs("", "setp.ltu.f32 %p1, %f1, 0f3F800000; @%p1 bra A;" WORK "A: ret;"),
                     2);
}

TEST(calls_are_followed_and_recursion_ends) {
    assert_int_equal(
        fp32_runs(".func f() {" WORK "call.uni f; ret; }", "A: call.uni f;" UNTIL("1", "7", "A")),
        7);
}

TEST(inlined_library_code_counts_at_its_caller) {
    struct work work = work_of("", ".loc 1 8 1\n"
                                   ".loc 2 100 3, function_name $a, inlined_at 1 8 1\n"
                                   ".loc 2 200 3, function_name $b, inlined_at 2 100 3\n" WORK
                                   ".loc 1 0 1\n" WORK ".loc 2 300 1\n" WORK);
    assert_true(site_equal(work.operations.items[0].site, (struct site){"/src/caf\303\251.cu", 8}));
    assert_int_equal(work.operations.items[1].site.line, 8);
    assert_null(work.operations.items[2].site.file);
}

TEST(untyped_loads_of_doubles_are_recognised_but_tables_are_not) {
    assert_true(work_of("", "ld.global.b64 %rd2, [%rd1]; add.f64 %rd3, %rd2, %rd2;").means_double);
    assert_false(work_of("", "mov.u64 %rd1, __cudart_sin_cos_coeffs; add.s64 %rd2, %rd1, 8;"
                             "ld.global.f64 %fd1, [%rd2]; add.f64 %fd2, %fd1, %fd1;")
                     .means_double);
}

TEST(only_the_enclosing_function_can_say_double) {
    struct span source =
        span_of("__device__ void a() {\n double x;\n x++;\n}\n"
                "__global__ void b() { // double\n doubled++;\n y = 1 +\n (double)z;\n}");
    assert_true(doubles_in_source(source, 3));
    assert_false(doubles_in_source(source, 6));
    assert_true(doubles_in_source(source, 7));
}

static void assert_occupancy(struct resources resources, unsigned block_size, unsigned blocks,
                             const char *limit) {
    struct occupancy occupancy = occupancy_compute(&hopper, 90, &resources, block_size);
    assert_int_equal(occupancy.blocks, blocks);
    assert_string_equal(occupancy.limit, limit);
}

TEST(occupancy_names_its_limit) {
    assert_occupancy((struct resources){.registers = 32}, 256, 8, "threads");
    assert_occupancy((struct resources){.registers = 33}, 256, 6, "registers");
    assert_occupancy((struct resources){.registers = 16}, 32, 32, "blocks");
    assert_occupancy((struct resources){.registers = 16, .shared = 49152}, 256, 4, "shared memory");
    assert_occupancy((struct resources){.registers = 128}, 1024, 0, "registers");
    assert_null(occupancy_compute(&hopper, 990, &(struct resources){.registers = 32}, 256).limit);
}

TEST(library_versions_leave_names) {
    assert_string_equal(
        kernels_plain_name(
            &test_arena,
            "cub::CUB_300001_SM_900::k<thrust::THRUST_200301_900_NS::plus, a::CUB_X::b>"),
        "cub::k<thrust::plus, a::CUB_X::b>");
}

RUN_TESTS(cmocka_unit_test(opcodes_are_classified), cmocka_unit_test(loops_multiply_their_bodies),
          cmocka_unit_test(unrolling_adds_no_work_but_the_remainder),
          cmocka_unit_test(a_jump_backwards_is_not_always_a_loop),
          cmocka_unit_test(the_cases_of_a_jump_table_all_count),
          cmocka_unit_test(the_path_for_huge_angles_does_not_count),
          cmocka_unit_test(calls_are_followed_and_recursion_ends),
          cmocka_unit_test(inlined_library_code_counts_at_its_caller),
          cmocka_unit_test(untyped_loads_of_doubles_are_recognised_but_tables_are_not),
          cmocka_unit_test(only_the_enclosing_function_can_say_double),
          cmocka_unit_test(occupancy_names_its_limit),
          cmocka_unit_test(library_versions_leave_names))
