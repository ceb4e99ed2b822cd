#include "wrap/split.h"

#include "base/file.h"
#include "base/janitor.h"
#include "base/path.h"
#include "base/process.h"

#include <string.h>

static bool links(const struct plan *plan) { return plan->summary.phase < PHASE_COMPILE; }

bool split_possible(const struct plan *plan) {
    if (links(plan)) return !plan->summary.lists_dependencies && !plan->summary.lto;
    return !nvcc_args_find(&plan->args, "-o") && !nvcc_args_find(&plan->args, "-MF");
}

static int run_part(struct arena *arena, const struct strvec *words, const char *extra) {
    struct command command = {.attached = true};
    strvec_push_all(arena, &command.argv, path_of_program(arena), extra, NULL);
    strvec_append(arena, &command.argv, words);
    nvcc_flag_variables_unset(arena, &command.environment);
    return process_run(arena, command).status;
}

// The object keeps its source's name, which a library shows.
static bool name_object(struct arena *arena, const char *source, size_t number, const char **object,
                        struct error *error) {
    const char *scratch = NULL;
    if (!janitor_start(&scratch, error)) return false;
    const char *directory = arena_printf(arena, "%s/%zu", scratch, number);
    const char *name = path_name(source);
    const char *dot = strrchr(name, '.');
    *object = arena_printf(arena, "%s/%.*s.o", directory,
                           (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    return directory_make(directory, error);
}

static struct strvec compile_words(struct arena *arena, const struct plan *plan, const char *source,
                                   const char *object) {
    struct nvcc_args options = {0};
    VEC_EACH (arg, &plan->request.list) {
        if (!nvcc_arg_is_input(arg)) VEC_PUSH(arena, &options.list, *arg);
    }
    struct strvec words = object ? nvcc_args_without(arena, &options, "-o", "-odir", "-lib",
                                                     "-dlink", "-link", "-run", "-run-args", NULL)
                                 : nvcc_args_without(arena, &options, NULL);
    strvec_push(arena, &words, source);
    if (object) strvec_push_all(arena, &words, "-c", "-o", object, NULL);
    return words;
}

bool split_run(struct arena *arena, const struct plan *plan, const char *extra, int *wait_status,
               struct error *error) {
    struct nvcc_args link = {0};
    size_t next = 0;
    *wait_status = 0;
    VEC_EACH (arg, &plan->request.list) {
        struct nvcc_arg kept = *arg;
        bool is_source = next < plan->sources.count && arg->word == plan->sources.items[next].name;
        if (is_source || (nvcc_arg_is_input(arg) && !links(plan))) {
            const char *object = NULL;
            if (links(plan) && !name_object(arena, arg->word, next, &object, error)) return false;
            struct strvec words = compile_words(arena, plan, arg->word, object);
            *wait_status = run_part(arena, &words, extra);
            if (*wait_status) return true;
            kept.word = object;
            next += is_source;
        }
        VEC_PUSH(arena, &link.list, kept);
    }
    if (!links(plan)) return true;
    struct strvec words = nvcc_args_without(arena, &link, "-x", NULL);
    *wait_status = run_part(arena, &words, extra);
    return true;
}
