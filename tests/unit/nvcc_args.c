#include "base/file.h"
#include "nvcc/summary.h"
#include "nvcc/targets.h"
#include "scratch.h"

#include <stdlib.h>
#include <unistd.h>

static struct strvec words_of(const char *line) {
    struct strvec words = {0};
    strvec_split(&test_arena, &words, line, " ");
    return words;
}

// Each argument as NAME=VALUE, or ?WORD if it is no option that we know.
static const char *show(const struct nvcc_args *args) {
    struct strvec shown = {0};
    VEC_EACH (arg, &args->list) {
        strvec_push(&test_arena, &shown,
                    !arg->option ? arena_printf(&test_arena, "?%s", arg->word)
                    : arg->value ? arena_printf(&test_arena, "%s=%s", arg->option->name, arg->value)
                                 : arg->option->name);
    }
    return strvec_join(&test_arena, &shown, " ");
}

static struct nvcc_args read_line(const char *line) {
    struct strvec words = words_of(line);
    struct nvcc_args args;
    assert_ok(nvcc_args_read(&test_arena, &words, &args, &test_error));
    return args;
}

static void assert_reads(const char *line, const char *expected) {
    struct nvcc_args args = read_line(line);
    assert_string_equal(show(&args), expected);
}

TEST(the_table_is_sorted_and_each_name_finds_its_own_row) {
    for (size_t i = 0; i < nvcc_option_count; i++) {
        const struct nvcc_option *option = &nvcc_options[i];
        const char *value = NULL;
        if (i) assert_true(strcmp(option[-1].name, option->name) < 0);
        assert_ptr_equal(nvcc_option_find(option->name, &value), option);
        if (*option->short_name)
            assert_ptr_equal(nvcc_option_find(option->short_name, &value), option);
        if (option->traits & OPTION_GLUED) assert_int_equal(strlen(option->short_name), 2);
    }
}

TEST(values_are_joined_separate_or_glued) {
    assert_reads("-O3 -O 3 -O=3 --optimize 3",
                 "--optimize=3 --optimize=3 --optimize=3 --optimize=3");
    assert_reads(
        "-DA=1 -D=B -Ia -La -lm -UA -t4",
        "--define-macro=A=1 --define-macro=B --include-path=a --library-path=a --library=m "
        "--undefine-macro=A --threads=4");
    assert_reads("-ofile -xcu", "?-ofile ?-xcu");
}

TEST(exact_names_match_before_glued_values) {
    assert_reads("-lineinfo -lib -Ofc max -Ofc -time t",
                 "--generate-line-info --lib --Ofast-compile=max --Ofast-compile= --time=t");
}

TEST(there_are_no_abbreviations_and_no_special_words) {
    assert_reads("--verb -- @file -v", "?--verb ?-- ?@file --verbose");
}

TEST(an_option_takes_the_next_word_whatever_it_is) {
    assert_reads("-Xptxas -v -o -v", "--ptxas-options=-v --output-file=-v");
    assert_true(read_line("k.cu -o").malformed);
}

TEST(lists_split_at_commas_outside_quotes) {
    struct strvec items = nvcc_list_items(&test_arena, ",\"-g\",a\\,b,\"c,d\",'e,f'");
    assert_string_equal(strvec_join(&test_arena, &items, "|"), "-g|a,b|c,d|'e|f'");
}

TEST(options_files_nest_and_group_only_with_double_quotes) {
    enter_scratch();
    write_text("outer", "-D\"A B\"\r\n-optf inner # '-DC D'");
    write_text("inner", "-w");
    assert_reads("-optf outer,inner -c",
                 "--options-file=outer,inner --define-macro=A B --options-file=inner "
                 "--disable-warnings ?# ?'-DC ?D' --disable-warnings --compile");
    assert_true(read_line("-optf absent").malformed);
}

TEST(the_flag_variables_go_around_the_words_and_split_at_blanks) {
    setenv("NVCC_PREPEND_FLAGS", "-DA=\"1\t2\"", 1);
    setenv("NVCC_APPEND_FLAGS", " -w ", 1);
    struct nvcc_args args = read_line("-c");
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    assert_string_equal(show(&args), "--define-macro=A=\"1 ?2\" --compile --disable-warnings");
}

TEST(the_language_option_is_global) {
    struct nvcc_args args = read_line("a.cpp -x cu");
    assert_int_equal(nvcc_input_language("a.cpp", nvcc_args_value(&args, "-x")), LANGUAGE_CUDA);
    assert_int_equal(nvcc_input_language("a.cpp", NULL), LANGUAGE_HOST);
    assert_int_equal(nvcc_input_language("a.o", NULL), LANGUAGE_NONE);
}

TEST(a_summary_sees_inside_forwarded_flags) {
    struct nvcc_args args =
        read_line("-dc -M -Xptxas -v,-dlcm=cg,--register-usage-level,3 -march=native "
                  "-gencode arch=compute_90,code=lto_90");
    struct nvcc_summary summary = nvcc_summarise(&test_arena, &args);
    assert_int_equal(summary.phase, PHASE_DEPENDENCIES);
    assert_int_equal(summary.families, FAMILY_CACHE_POLICY | FAMILY_REGISTER_USAGE |
                                           FAMILY_HOST_CPU | FAMILY_ARCHITECTURE);
    assert_true(summary.relocatable && summary.lto && !summary.verbose && !summary.debug);
}

TEST(code_runs_within_its_generation_and_ptx_on_any_later) {
    assert_true(architecture_runs_on(architecture_parse("sm_80"), 86));
    assert_false(architecture_runs_on(architecture_parse("sm_86"), 80));
    assert_false(architecture_runs_on(architecture_parse("sm_80"), 90));
    assert_true(architecture_runs_on(architecture_parse("compute_80"), 120));
    assert_false(architecture_runs_on(architecture_parse("compute_90a"), 100));
    assert_true(architecture_runs_on(architecture_parse("sm_100f"), 103));
    assert_false(architecture_runs_on(architecture_parse("compute_100f"), 120));
}

static size_t pick(unsigned *seed, size_t count) { return (size_t)rand_r(seed) % count; }

// Appends a random option in a random spelling, and how `show` must give it back.
static void add_random_option(unsigned *seed, struct strvec *words, struct strvec *expected) {
    static const char *const values[] = {"v",       "-v",          "a=b", "a b",
                                         "x,\"y\"", "back\\slash", "'",   "é\t#"};
    const struct nvcc_option *option = &nvcc_options[pick(seed, nvcc_option_count)];
    const char *name = *option->short_name && pick(seed, 2) ? option->short_name : option->name;
    const char *value = values[pick(seed, COUNT_OF(values))];
    if (text_equal(option->name, "--options-file")) return;
    if (option->kind == OPTION_FLAG) {
        strvec_push(&test_arena, words, name);
        strvec_push(&test_arena, expected, option->name);
        return;
    }
    if (option->kind != OPTION_OPTIONAL && pick(seed, 2))
        strvec_push_all(&test_arena, words, name, value, NULL);
    else
        strvec_push(&test_arena, words, arena_printf(&test_arena, "%s=%s", name, value));
    strvec_push(&test_arena, expected, arena_printf(&test_arena, "%s=%s", option->name, value));
}

TEST(random_lines_read_the_same_as_words_and_from_an_options_file) {
    enter_scratch();
    for (unsigned round = 0; round < 2000; round++) {
        unsigned seed = round;
        struct strvec words = {0};
        struct strvec expected = {0};
        for (size_t count = pick(&seed, 8); count--;) add_random_option(&seed, &words, &expected);
        struct nvcc_args direct = nvcc_args_parse(&test_arena, &words);
        assert_string_equal(show(&direct), strvec_join(&test_arena, &expected, " "));

        struct strbuf text = strbuf_new(&test_arena);
        VEC_EACH (word, &words) {
            bool quoted = pick(&seed, 2);
            strbuf_add(&text, quoted ? "\"" : "");
            for (const char *at = *word; *at; at++)
                strbuf_printf(&text, "%s%c", strchr(quoted ? "\\\"" : "\\\" \t", *at) ? "\\" : "",
                              *at);
            strbuf_printf(&text, "%s%c", quoted ? "\"" : "", " \t\n"[pick(&seed, 3)]);
        }
        write_text("random", text.text);
        struct nvcc_args filed = read_line("-optf random");
        struct strvec flat = nvcc_args_without(&test_arena, &filed, NULL);
        assert_string_equal(shell_join(&test_arena, &flat), shell_join(&test_arena, &words));
    }
}

RUN_TESTS(cmocka_unit_test(the_table_is_sorted_and_each_name_finds_its_own_row),
          cmocka_unit_test(values_are_joined_separate_or_glued),
          cmocka_unit_test(exact_names_match_before_glued_values),
          cmocka_unit_test(there_are_no_abbreviations_and_no_special_words),
          cmocka_unit_test(an_option_takes_the_next_word_whatever_it_is),
          cmocka_unit_test(lists_split_at_commas_outside_quotes),
          cmocka_unit_test(options_files_nest_and_group_only_with_double_quotes),
          cmocka_unit_test(the_flag_variables_go_around_the_words_and_split_at_blanks),
          cmocka_unit_test(the_language_option_is_global),
          cmocka_unit_test(a_summary_sees_inside_forwarded_flags),
          cmocka_unit_test(code_runs_within_its_generation_and_ptx_on_any_later),
          cmocka_unit_test(random_lines_read_the_same_as_words_and_from_an_options_file))
