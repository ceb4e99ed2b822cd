#include "code/source.h"
#include "code/symbol.h"
#include "unit.h"

#define GLOBAL "__attribute__((global)) "
#define DEVICE "__attribute__((device)) "

static const char *demoted(const char *text) {
    struct span source = span_of(text);
    source_demote_literals(&test_arena, &source, "/cuda");
    return source.text;
}

// The source with "the second argument is 5" assumed; NULL if no definition was changed.
static const char *assumed(const char *text) {
    struct span source = span_of(text);
    struct guard guard;
    assert_ok(guard_parse(&test_arena, "arg1+0.u32=5", &guard, &test_error));
    return source_assume(&test_arena, &source, "k", &guard) ? source.text : NULL;
}

TEST(only_plain_doubles_in_device_functions_become_floats) {
    assert_string_equal(
        demoted(GLOBAL "void k(double a = 2.0) { f(0.5, 1e-3, .5f, 2.L, 7, 0x1E, 0x1p-2, 1e-300, "
                       "\"0.5\", R\"(\" 0.5)\", v.x); } double h = 0.5;"),
        GLOBAL "void k(double a = 2.0) { f(0.5f, 1e-3f, .5f, 2.L, 7, 0x1E, 0x1p-2f, 1e-300, "
               "\"0.5\", R\"(\" 0.5)\", v.x); } double h = 0.5;");
    assert_string_equal(demoted(DEVICE "double t[] = {0.1};"), DEVICE "double t[] = {0.1};");
    assert_contains(demoted(DEVICE "void operator+=(V v) { x = 0.1; }"), "0.1f");
}

TEST(system_and_toolkit_headers_keep_their_literals) {
    const char *text =
        demoted("# 1 \"/usr/m.h\" 1 3\n" DEVICE "void a() { 1.1; }\n# 1 \"/cuda/c.h\" 1\n" DEVICE
                "void b() { 2.2; }\n"
                "# 9 \"k.cu\" 2\n" DEVICE "void c() {\n# 9 \"k.cu\" 3 4\n 3.14; }");
    assert_contains(text, "1.1;");
    assert_contains(text, "2.2;");
    assert_contains(text, "3.14f;");
}

TEST(a_fact_names_the_right_parameter) {
    static const char *const heads[] = {
        "k(float *a, int n)",
        "k(Pair<int, (3 > 2)> a, const int n = 4)",
        "k(float (*a)[4], int n __attribute__((unused)), int)",
        "__attribute__((launch_bounds(8, 1))) k<int, V<2>>(decltype(p->x) a, T n)",
    };
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        assert_contains(assumed(arena_printf(&test_arena, GLOBAL "void %s { }", heads[i])),
                        "{ __builtin_assume(*(const unsigned int *)((const char "
                        "*)__builtin_addressof(n) + 0) == 5ULL);");
}

TEST(an_unclear_definition_is_left_alone) {
    assert_null(assumed(GLOBAL "void k(float *a, int n);"));
    assert_null(assumed(GLOBAL "void k(A... a, int n) {}"));
    assert_null(assumed(GLOBAL "void k(int blockDim, int n) {}"));
    assert_null(assumed(GLOBAL "void other(int k, int n) {}"));
    assert_null(assumed(DEVICE "void k(int a, int n) {}"));
}

TEST(names_lose_what_depends_on_the_directory) {
    const char *name = "_ZN33_GLOBAL__N__a5198786_4_t_cu__Z1ff4anonEPf";
    assert_string_equal(symbol_stable(&test_arena, name), "_ZN12_GLOBAL__N_14anonEPf");
    assert_string_equal(symbol_stable(&test_arena, "__nv_static_21__a5198786_4_t_cu_main__Z1kv"),
                        "_Z1kv");
    assert_string_equal(symbol_identifier(&test_arena, name), "anon");
    assert_string_equal(symbol_identifier(&test_arena, "_Z4blurIfEvPT_"), "blur");
    assert_string_equal(symbol_identifier(&test_arena, "plain"), "plain");
}

RUN_TESTS(cmocka_unit_test(only_plain_doubles_in_device_functions_become_floats),
          cmocka_unit_test(system_and_toolkit_headers_keep_their_literals),
          cmocka_unit_test(a_fact_names_the_right_parameter),
          cmocka_unit_test(an_unclear_definition_is_left_alone),
          cmocka_unit_test(names_lose_what_depends_on_the_directory))
