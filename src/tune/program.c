#include "tune/program.h"

#include "base/path.h"

#include <sys/stat.h>
#include <unistd.h>

struct strvec program_words(struct tuner *tuner, const struct strvec *given, const char *output) {
    struct nvcc_args args = nvcc_args_parse(tuner->arena, given);
    struct strvec words =
        nvcc_args_without(tuner->arena, &args, "-o", "-odir", "-run", "-v", "-keep", "-keep-dir",
                          "-save-temps", "-MD", "-MMD", "-MF", "-MT", "-MP", NULL);
    if (output) strvec_push_all(tuner->arena, &words, "-o", output, NULL);
    return words;
}

static void set_command(struct tuner *tuner, struct build *build, const char *program) {
    struct command command = {0};
    struct stat input;
    strvec_push(tuner->arena, &command.argv, program);
    strvec_append(tuner->arena, &command.argv, &tuner->options->arguments);
    // Only a file can be read again by every run.
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode))
        command.input = path_resolve(tuner->arena, "/dev/stdin");
    VEC_PUSH(tuner->arena, &build->commands, command);
}

static bool check_plan(const struct plan *plan, struct error *error) {
    bool has_cuda = false;
    VEC_EACH (source, &plan->sources) has_cuda |= source->cuda;
    if (!has_cuda) {
        error_format(error, "--autotune was given no CUDA source");
        return error_hint(error,
                          "nvcc-tuned --autotune FILE.cu [nvcc flags] [-- program arguments]");
    }
    if (plan->summary.phase != PHASE_LINK) {
        error_format(error, "--autotune runs the program, so its flags must link one");
        return error_hint(error, "leave out -c, -ptx and the like");
    }
    return !plan->summary.debug || error_set(error, "a debug build (-G, or -g with no -O) gets no "
                                                    "tuned result, so there is nothing to tune");
}

static bool prepare(struct tuner *tuner, struct error *error) {
    struct arena *arena = tuner->arena;
    const char *program = tuner_path(tuner, "program", "");
    struct strvec words = program_words(tuner, &tuner->options->words, program);
    struct plan *plan = ARENA_NEW(arena, struct plan, 1);
    struct stages *stages = ARENA_NEW(arena, struct stages, 1);
    strvec_push(arena, &words, "--tuned-results=off");
    if (!plan_resolve(arena, &words, plan, error) || !check_plan(plan, error) ||
        !tuner_adopt_plan(tuner, plan, error))
        return false;
    VEC_EACH (notice, &plan->notices) tuner_note(tuner, "%s", *notice);
    tuner_report(tuner, "building the baseline", -1);
    struct command nvcc = variants_plan_command(arena, plan);
    struct stage_runner runner = {.args = &plan->args, .width = tuner->pool.width};
    const struct stage *failed = NULL;
    if (!stages_list(arena, &nvcc, tuner_path(tuner, "baseline", ""), stages, error) ||
        !stages_run(&tuner->pool, stages, &runner, &failed, error))
        return false;
    if (failed)
        return job_error(&failed->job, "the baseline does not build: a compiler stage", error);
    set_command(tuner, &tuner->baseline, program);
    VEC_EACH (source, &plan->sources) {
        VEC_PUSH(arena, &tuner->sources, (struct source){plan, source, NULL});
        if (source->cuda && !tuner_add_unit(tuner, plan, source, stages, error)) return false;
    }
    return true;
}

static bool start_build(struct tuner *tuner, const char *lock, struct build *build,
                        struct error *error) {
    (void)error;
    struct arena *arena = tuner->arena;
    const char *program = tuner_path(tuner, "program", "");
    struct strvec words = program_words(tuner, &tuner->options->words, program);
    struct command *command = &build->job.command;
    strvec_push(arena, &command->argv, path_installed(arena, "bin/nvcc-tuned"));
    strvec_append(arena, &command->argv, &words);
    strvec_push_all(arena, &command->argv, "--tuned-results=on",
                    arena_printf(arena, "--tuned-lock=%s", lock), "-t",
                    arena_printf(arena, "%zu", tuner->pool.width), NULL);
    strvec_push(arena, &command->environment, arena_printf(arena, "TMPDIR=%s", tuner->scratch));
    set_command(tuner, build, program);
    pool_add(&tuner->pool, &build->job);
    return true;
}

const struct subject program_subject = {.prepare = prepare, .start_build = start_build};
