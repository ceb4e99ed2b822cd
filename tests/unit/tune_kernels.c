#include "sample_ptx.h"
#include "tune/candidates.h"
#include "unit.h"

static struct ptx_module module;

static struct usage usage_of(const char *name) {
    struct usage usage;
    assert_ok(ptx_parse(&test_arena, span_of(sample_ptx), &module, &test_error));
    assert_ok(usage_read(&test_arena, ptx_find(&module, span_of(name)), &usage, &test_error));
    return usage;
}

TEST(element_types_come_from_the_stores_or_the_signature) {
    struct usage usage = usage_of("mixed");
    assert_int_equal(usage.arguments.list.items[2].offset, 16);
    assert_int_equal(usage.fields.count, 6);
    assert_int_equal(usage.fields.items[0].pointee, ELEMENT_F32);
    assert_int_equal(usage.fields.items[4].pointee, ELEMENT_EXACT);
    assert_true(usage.fields.items[4].is_pointer);
    assert_false(usage.fields.items[5].is_pointer);
    assert_int_equal(usage_of("_Z5otherPd").fields.items[0].pointee, ELEMENT_F64);
}

// A launch of "mixed" whose members arg2+0 and arg2+4 have these values.
static void add_shape(struct shapes *shapes, uint32_t block, uint64_t size, uint64_t step,
                      uint64_t nanoseconds) {
    const struct field_value values[] = {{0, true},     {1, false}, {size, false},
                                         {step, false}, {4, true},  {0, false}};
    struct shape_time time = {.dimensions = {{8, 1, 1}, {block, 1, 1}},
                              .launches = 1,
                              .nanoseconds = nanoseconds,
                              .ordinal = shapes->count};
    VEC_PUSH(&test_arena, shapes,
             (struct shape){time, (const void *)arena_copy(&test_arena, values, sizeof values), 0});
}

TEST(a_counter_is_left_out_of_the_guard) {
    struct usage usage = usage_of("mixed");
    struct shapes shapes = {0};
    for (uint64_t step = 0; step < 100; step++) add_shape(&shapes, 128, 96, step, 1000);
    struct shape_plan plan = shapes_plan(&test_arena, &usage, &shapes);
    assert_int_equal(plan.choices.count, 2);
    assert_string_equal(guard_format(&test_arena, plan.choices.items[1].items),
                        "arg0+0.align=16,arg1+0.u8=1,arg2+0.u32=96,arg2+16.u64=0,block.x=128");
    assert_int_equal(plan.stops.count, 2);
    assert_true(plan.stops.items[1].jittered);
}

TEST(hot_shapes_get_a_body_each_by_their_time) {
    struct usage usage = usage_of("mixed");
    struct shapes shapes = {0};
    add_shape(&shapes, 64, 10, 0, 10);
    add_shape(&shapes, 128, 20, 0, 4000);
    add_shape(&shapes, 256, 30, 0, 5990);
    struct shape_plan plan = shapes_plan(&test_arena, &usage, &shapes);
    assert_int_equal(plan.choices.items[0].count, 2);
    assert_contains(guard_format(&test_arena, &plan.choices.items[0].items[0]), "u32=30");
    assert_contains(guard_format(&test_arena, &plan.choices.items[0].items[1]), "u32=20");
    assert_int_equal(plan.stops.items[0].shape->time.ordinal, 1);
}

static bool refused(const char *name, bool cooperative, unsigned baseline, unsigned ours) {
    static const struct hardware hardware = {
        .registers_per_block = 65536, .threads_per_block = 1024, .warp_size = 32};
    usage_of(name);
    struct kernel kernel = {.item = ptx_find(&module, span_of(name)), .cooperative = cooperative};
    return candidates_restriction(&hardware, &kernel, &(struct resources){.registers = baseline},
                                  &(struct resources){.registers = ours});
}

TEST(a_candidate_accepts_every_block_size_that_the_baseline_does) {
    assert_false(refused("_Z5otherPd", false, 32, 64));
    assert_true(refused("_Z5otherPd", false, 32, 65));
    assert_false(refused("_Z5otherPd", false, 104, 128));
    assert_true(refused("_Z5otherPd", false, 128, 129));
    assert_false(refused("mixed", false, 32, 255));
    assert_true(refused("mixed", true, 32, 33));
}

RUN_TESTS(cmocka_unit_test(element_types_come_from_the_stores_or_the_signature),
          cmocka_unit_test(a_counter_is_left_out_of_the_guard),
          cmocka_unit_test(hot_shapes_get_a_body_each_by_their_time),
          cmocka_unit_test(a_candidate_accepts_every_block_size_that_the_baseline_does))
