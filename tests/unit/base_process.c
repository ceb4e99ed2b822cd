#include "base/file.h"
#include "base/janitor.h"
#include "base/path.h"
#include "base/process.h"
#include "unit.h"

static struct job shell(const char *line, double timeout) {
    struct command command = command_shell(&test_arena, line);
    command.timeout = timeout;
    return process_run(&test_arena, command);
}

TEST(output_and_status_are_captured) {
    struct job job = shell("echo out; echo err >&2; exit 3", 0);
    assert_string_equal(job.output.text, "out\nerr\n");
    assert_string_equal(job_outcome(&test_arena, &job), "exited with status 3");
}

TEST(a_job_past_its_time_is_killed) {
    struct job job = shell("sleep 100", 0.05);
    assert_true(job.timed_out);
    assert_false(job_succeeded(&job));
}

TEST(a_child_left_behind_does_not_hold_the_job) {
    struct job job = shell("sleep 100 & echo done", 50);
    assert_true(job_succeeded(&job));
    assert_string_equal(job.output.text, "done\n");
}

TEST(a_pool_keeps_to_its_width) {
    struct pool pool = {.arena = &test_arena, .width = 2};
    struct job jobs[5];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (struct job){.command = command_shell(&test_arena, "true")};
        pool_add(&pool, &jobs[i]);
    }
    assert_int_equal(pool.running.count, 2);
    pool_cancel(&pool, &jobs[4]);
    pool_wait_all(&pool);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) assert_int_equal(job_succeeded(&jobs[i]), i != 4);
}

TEST(files_round_trip_and_the_janitor_removes_them) {
    const char *directory = NULL;
    assert_ok(janitor_start(&directory, &test_error));
    const char *path = path_join(&test_arena, directory, "file");
    struct strbuf content;
    assert_ok(file_replace(path, "hello", 5, &test_error));
    assert_ok(file_read(&test_arena, path, 5, &content, &test_error));
    assert_string_equal(content.text, "hello");
    assert_false(file_read(&test_arena, path, 4, &content, &test_error));
    assert_contains(test_error.message, "larger than the limit");
    janitor_finish();
    assert_false(file_exists(directory));
}

RUN_TESTS(cmocka_unit_test(output_and_status_are_captured),
          cmocka_unit_test(a_job_past_its_time_is_killed),
          cmocka_unit_test(a_child_left_behind_does_not_hold_the_job),
          cmocka_unit_test(a_pool_keeps_to_its_width),
          cmocka_unit_test(files_round_trip_and_the_janitor_removes_them))
