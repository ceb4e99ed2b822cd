#include "base/file.h"
#include "base/path.h"
#include "config/lock.h"
#include "scratch.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *fresh_path(void) {
    static int count;
    enter_scratch();
    return arena_printf(&test_arena, "%d.lock", count++);
}

static struct lock_result result_for(const char *file, const char *gpu, const char *settings) {
    struct lock_result result = {.file = file,
                                 .gpu = gpu,
                                 .arch = "sm_90",
                                 .toolkit = "13.0.88",
                                 .speedup = 1.5,
                                 .code = "00"};
    if (settings)
        VEC_PUSH(&test_arena, &result.kernels,
                 (struct lock_kernel){"kernel", "01", settings, "02", 2});
    return result;
}

static bool store(const char *path, struct lock_result result) {
    struct lock changes = {0};
    VEC_PUSH(&test_arena, &changes.results, result);
    return lock_update(&test_arena, path, &changes, &test_error);
}

static struct lock load(const char *path, const char *file) {
    struct lock lock;
    assert_ok(lock_read_for(&test_arena, path, file, &lock, &test_error));
    return lock;
}

static const char *content_of(const char *path) {
    struct strbuf content;
    assert_ok(file_read(&test_arena, path, FILE_LIMIT_GENERATED, &content, &test_error));
    return content.text;
}

TEST(every_member_comes_back_whatever_text_it_holds) {
    static const char *const names[] = {"a.cu", "a \"b\": #é.cu", "line\n- file: \"a.cu\"",
                                        "<<<<<<< \\"};
    const char *path = fresh_path();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct lock_result result = result_for(names[i], "GPU", names[i]);
        result.tolerance = "1e-5,0";
        strvec_push(&test_arena, &result.flags, names[i]);
        VEC_PUSH(&test_arena, &result.inputs, (struct lock_input){names[i], "0123"});
        assert_ok(store(path, result));
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct lock lock = load(path, names[i]);
        assert_int_equal(lock.results.count, 1);
        VEC_EACH (result, &lock.results) {
            assert_string_equal(result->tolerance, "1e-5,0");
            assert_true(result->speedup == 1.5 && result->kernels.items[0].speedup == 2);
            assert_string_equal(result->kernels.items[0].settings, names[i]);
            assert_string_equal(result->kernels.items[0].tuned, "02");
            assert_string_equal(result->flags.items[0], names[i]);
            assert_string_equal(result->inputs.items[0].path, names[i]);
        }
    }
}

TEST(a_result_replaces_only_its_own_and_an_empty_one_removes) {
    const char *path = fresh_path();
    assert_ok(store(path, result_for("a.cu", "A", NULL)));
    assert_false(file_exists(path));
    assert_ok(store(path, result_for("a.cu", "A", "old")) &&
              store(path, result_for("a.cu", "B", "other")) &&
              store(path, result_for("a.cu", "A", "new")));
    assert_int_equal(load(path, NULL).results.count, 2);
    assert_null(strstr(content_of(path), "old"));
    assert_ok(store(path, result_for("a.cu", "A", NULL)));
    assert_int_equal(load(path, NULL).results.count, 1);
    assert_contains(content_of(path), "other");
}

TEST(the_order_of_writing_does_not_show) {
    const char *first = fresh_path();
    const char *second = fresh_path();
    assert_ok(store(first, result_for("a.cu", "A", "x")) &&
              store(first, result_for("b.cu", "A", "y")));
    assert_ok(store(second, result_for("b.cu", "A", "y")) &&
              store(second, result_for("a.cu", "A", "x")));
    assert_string_equal(content_of(first), content_of(second));
}

TEST(eight_writers_lose_nothing) {
    enum { WRITERS = 8, EACH = 12 };
    const char *path = fresh_path();
    pid_t writers[WRITERS];
    for (int writer = 0; writer < WRITERS; writer++) {
        writers[writer] = fork();
        if (writers[writer]) continue;
        struct lock seen;
        for (int i = 0; i < EACH; i++) {
            if (!store(path,
                       result_for(arena_printf(&test_arena, "%d-%d.cu", writer, i), "A", "x")) ||
                !lock_read(&test_arena, path, &seen, &test_error))
                _exit(EXIT_FAILURE);
        }
        _exit(EXIT_SUCCESS);
    }
    for (int writer = 0; writer < WRITERS; writer++) {
        int status = -1;
        waitpid(writers[writer], &status, 0);
        assert_int_equal(status, 0);
    }
    assert_int_equal(load(path, NULL).results.count, WRITERS * EACH);
}

TEST(a_file_cut_at_any_byte_is_refused_and_left_alone) {
    const char *path = fresh_path();
    assert_ok(store(path, result_for("a.cu", "A", "x")) &&
              store(path, result_for("b.cu", "A", "y")));
    const char *whole = content_of(path);
    for (size_t size = 1; size < strlen(whole) - strlen(": true\n"); size++) {
        struct lock lock;
        assert_ok(file_write(path, whole, size, &test_error));
        assert_false(lock_read_for(&test_arena, path, "a.cu", &lock, &test_error));
        assert_contains(test_error.message, "cut short");
        assert_false(store(path, result_for("c.cu", "A", "z")));
        assert_int_equal(strlen(content_of(path)), size);
    }
}

TEST(conflicts_and_newer_versions_are_left_alone) {
    static const char *const cases[][2] = {
        {"version: 1\nresults:\n<<<<<<< HEAD\n=======\n>>>>>>> x\ncomplete: true\n",
         "merge-conflict"},
        {"version: 2\nresults: {}\n", "version 2"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = fresh_path();
        assert_ok(file_write(path, cases[i][0], strlen(cases[i][0]), &test_error));
        assert_false(store(path, result_for("a.cu", "A", "x")));
        assert_contains(test_error.message, cases[i][1]);
        assert_string_equal(content_of(path), cases[i][0]);
    }
}

TEST(a_write_that_runs_out_of_room_keeps_earlier_results) {
    const char *path = fresh_path();
    assert_ok(store(path, result_for("a.cu", "A", "x")));
    const char *before = content_of(path);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){strlen(before), usual.rlim_max});
    bool stored = store(path, result_for("b.cu", "A", "y"));
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(stored);
    assert_contains(test_error.message, "cannot write");
    assert_string_equal(content_of(path), before);
}

RUN_TESTS(cmocka_unit_test(every_member_comes_back_whatever_text_it_holds),
          cmocka_unit_test(a_result_replaces_only_its_own_and_an_empty_one_removes),
          cmocka_unit_test(the_order_of_writing_does_not_show),
          cmocka_unit_test(eight_writers_lose_nothing),
          cmocka_unit_test(a_file_cut_at_any_byte_is_refused_and_left_alone),
          cmocka_unit_test(conflicts_and_newer_versions_are_left_alone),
          cmocka_unit_test(a_write_that_runs_out_of_room_keeps_earlier_results))
