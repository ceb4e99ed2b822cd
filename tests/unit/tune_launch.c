// Launch expressions, calls and the content of their buffers.
#include "base/file.h"
#include "scratch.h"
#include "tune/bare/buffer.h"
#include "tune/random.h"
#include "unit.h"

static uint64_t draws;

static int64_t draw(uint64_t choices) { return (int64_t)(random_at(draws++) % choices); }

// An expression with no more brackets than C needs, and the value that C gives it.
struct sample {
    const char *text;
    int level;
    int64_t value;
};

// clang-format off
#define OPERATORS(X) \
    X(||, 1) X(&&, 2) X(|, 3) X(&, 4) X(==, 5) X(!=, 5) X(<, 6) X(<=, 6) X(>, 6) X(>=, 6) \
    X(+, 8) X(-, 8) X(*, 9) X(/, 9) X(%, 9)
// clang-format on
#define OUTCOME(operator, level) {#operator, level, a.value operator b.value },

static const char *within(struct sample sample, int level) {
    return sample.level >= level ? sample.text : arena_printf(&test_arena, "(%s)", sample.text);
}

static struct sample random_expression(int depth) {
    int64_t leaf = draw(19) - 9;
    if (!depth || draw(8) == 0)
        return leaf ? (struct sample){arena_printf(&test_arena, "%ld", leaf), 10, leaf}
                    : (struct sample){"SIX", 10, 6};
    struct sample a = random_expression(depth - 1);
    struct sample b = random_expression(depth - 1);
    if (!b.value) b = (struct sample){arena_printf(&test_arena, "!%s", within(b, 10)), 10, 1};
    const struct sample outcomes[] = {OPERATORS(OUTCOME)};
    struct sample chosen = outcomes[draw(COUNT_OF(outcomes))];
    chosen.text = arena_printf(&test_arena, "%s %s %s", within(a, chosen.level), chosen.text,
                               within(b, chosen.level + 1));
    if (draw(6)) return chosen;
    return (struct sample){arena_printf(&test_arena, "%s ? %s : %s", chosen.text, a.text, b.text),
                           0, chosen.value ? a.value : b.value};
}

static struct macros macros(void) {
    struct macros known = {0};
    map_put_text(&test_arena, &known.map, "SIX", "TWO * 3");
    map_put_text(&test_arena, &known.map, "TWO", "2u");
    map_put_text(&test_arena, &known.map, "LOOP", "LOOP + 1");
    return known;
}

static double value_of(const char *text) {
    struct macros known = macros();
    struct number value;
    assert_ok(expression_evaluate(text, &known, &value, &test_error));
    return number_value(value);
}

static struct kernel_call parsed(const char *text) {
    struct macros known = macros();
    struct kernel_call call;
    assert_ok(call_parse(&test_arena, text, &known, &call, &test_error));
    return call;
}

TEST(random_expressions_have_the_value_that_c_gives_them) {
    for (int i = 0; i < 5000; i++) {
        struct sample sample = random_expression(4);
        struct kernel_call call = parsed(arena_printf(&test_arena, "k<<<1, 1>>>(%s)", sample.text));
        if (call.arguments.items->value.whole != sample.value)
            fail_msg("%s is %ld", sample.text, sample.value);
        assert_int_equal(parsed(call_format(&test_arena, &call)).arguments.items->value.whole,
                         sample.value);
    }
}

TEST(shifts_functions_reals_and_unevaluated_operands) {
    assert_true(value_of("1 << 2 + 1 >> 1") == 4);
    assert_true(value_of("ceil_div(7, 2) * 100 + ceil_div(-7, 2) + min(0x10, max(010, 3))") == 405);
    assert_true(value_of("1 / 2 + 1.f / 4 + int(2.9)") == 2.25);
    assert_true(value_of("(0 && 1 / 0) + (1 || 1 % 0) + (1 ? 2 : 1 / 0)") == 3);
}

TEST(a_call_is_read_whole) {
    struct kernel_call call =
        parsed(" n::k<int> <<<dim3(SIX, 4 >> 1), 64 >> 1, 8>>>(unsigned char[3], half[TWO] = 1.5,"
               "int[] = \"a, b.npy\", float(2));");
    assert_string_equal(
        call_format(&test_arena, &call),
        "n::k<int><<<dim3(6, 2), 32, 8>>>(unsigned char[3] = random(0, 100), "
        "half[2] = 1.50000000000000000e+00, int[] = \"a, b.npy\", float(2.00000000000000000e+00))");
}

TEST(bad_calls_are_refused_with_the_cause) {
    static const char *const cases[][2] = {
        {"k(1)", "expected KERNEL<<<"},
        {"k<<<1>>>()", "expected , at \">>>()\""},
        {"k<<<1, 0>>>()", "the block's size is 0"},
        {"k<<<1.5, 1>>>()", "the grid's size is 1.5"},
        {"k<<<1 / 0, 1>>>()", "1 / 0 has no value"},
        {"k<<<1, 1>>>(1 << 62 << 1)", "has no value"},
        {"k<<<1, 1>>>(99999999999999999999)", "within range"},
        {"k<<<1, 1>>>(LOOP)", "too deeply nested"},
        {"k<<<1, 1>>>(flaot[2])", "flaot is not a macro"},
        {"k<<<1, 1>>>(float[])", "needs a length or a file"},
        {"k<<<1, 1>>>(char[1] = 256)", "256 does not fit char"},
        {"k<<<1, 1>>>(int[1] = random(3, 3))", "is not a range of int"},
        {"k<<<1, 1>>>(double[1 << 40])", "a buffer's length"},
        {"k<<<1, 1>>>() x", "expected nothing more"},
    };
    struct macros known = macros();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct kernel_call call;
        assert_false(call_parse(&test_arena, cases[i][0], &known, &call, &test_error));
        assert_contains(test_error.message, cases[i][1]);
    }
}

static struct call_argument buffer_of(const char *text) {
    return parsed(arena_printf(&test_arena, "k<<<1, 1>>>(%s)", text)).arguments.items[0];
}

TEST(random_buffers_repeat_in_any_pieces_and_keep_to_their_range) {
    struct call_argument buffer = buffer_of("short[1000] = random(-2, 2)");
    int16_t whole[1000];
    int16_t part[500];
    size_t seen[4] = {0};
    assert_ok(buffer_fill(&buffer, 1, 0, 1000, (char *)whole, &test_error));
    assert_ok(buffer_fill(&buffer, 1, 500, 500, (char *)part, &test_error));
    assert_memory_equal(whole + 500, part, sizeof part);
    assert_ok(buffer_fill(&buffer, 2, 500, 500, (char *)part, &test_error));
    assert_memory_not_equal(whole + 500, part, sizeof part);
    for (size_t i = 0; i < COUNT_OF(whole); i++) {
        assert_in_range(whole[i] + 2, 0, 3);
        seen[whole[i] + 2]++;
    }
    for (size_t i = 0; i < COUNT_OF(seen); i++) assert_in_range(seen[i], 200, 300);
}

TEST(every_finite_short_float_is_stored_as_itself) {
    const struct number_type *types[] = {number_type_at("half"), number_type_at("__nv_bfloat16")};
    for (uint64_t bits = 0; bits < 2 << 16; bits++) {
        const struct number_type *type = types[bits >> 16];
        double value = element_value(type->element, bits & 0xffff);
        if (isfinite(value)) assert_int_equal(number_bits(number_real(value), type), bits & 0xffff);
    }
}

TEST(files_give_their_elements_and_then_zeros) {
    static const char npy[] = "\x93NUMPY\1\0\x12\0{'descr': '<i2', }\1\0\2\0\3\0";
    const char *path = "a.npy";
    enter_scratch();
    struct call_argument buffer = buffer_of(arena_printf(&test_arena, "short[] = \"%s\"", path));
    uint64_t offset = 0;
    int16_t got[3];
    assert_ok(file_write(path, npy, sizeof npy - 1, &test_error));
    assert_ok(buffer_measure(&buffer, &offset, &test_error));
    assert_int_equal(buffer.count, 3);
    assert_ok(buffer_fill(&buffer, 0, 1, 3, (char *)got, &test_error));
    assert_memory_equal(got, ((int16_t[]){2, 3, 0}), sizeof got);
    buffer.count = 2;
    assert_false(buffer_measure(&buffer, &offset, &test_error));
    assert_contains(test_error.message, "holds 3 elements, more than");
    buffer.buffer = number_type_at("half");
    assert_false(buffer_measure(&buffer, &offset, &test_error));
    assert_contains(test_error.message, "\"<i2\", which is not half");

    buffer = buffer_of(arena_printf(&test_arena, "short[] = \"%s.raw\"", path));
    assert_ok(file_write(buffer.file, "\7\0\1", 3, &test_error));
    assert_false(buffer_measure(&buffer, &offset, &test_error));
    assert_ok(file_write(buffer.file, "\7\0", 2, &test_error));
    assert_ok(buffer_fill(&buffer, 0, 0, 1, (char *)got, &test_error));
    assert_int_equal(got[0], 7);
}

RUN_TESTS(cmocka_unit_test(random_expressions_have_the_value_that_c_gives_them),
          cmocka_unit_test(shifts_functions_reals_and_unevaluated_operands),
          cmocka_unit_test(a_call_is_read_whole),
          cmocka_unit_test(bad_calls_are_refused_with_the_cause),
          cmocka_unit_test(random_buffers_repeat_in_any_pieces_and_keep_to_their_range),
          cmocka_unit_test(every_finite_short_float_is_stored_as_itself),
          cmocka_unit_test(files_give_their_elements_and_then_zeros))
