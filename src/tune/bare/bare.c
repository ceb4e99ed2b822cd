#include "tune/bare/bare.h"

#include "base/path.h"
#include "tune/bare/buffer.h"
#include "tune/bare/signature.h"
#include "tune/program.h"
#include "tune/sweep/survey.h"

#include <sys/param.h>
#include <sys/wait.h>

bool bare_supplies(const struct tuner *tuner, const char *macro) {
    if (tuner->subject != &bare_subject) return false;
    const char *start = arena_printf(tuner->arena, "-D%s=", macro);
    VEC_EACH (flag, &((const struct bare *)tuner->state)->supplied) {
        if (text_starts_with(*flag, start)) return true;
    }
    return false;
}

static bool blame(const char *text, struct error *error) {
    return error_origin(error, "--launch '%.200s'", text);
}

static bool parse(struct tuner *tuner, const char *text, const struct strvec *flags,
                  struct kernel_call *call, struct error *error) {
    struct arena *arena = tuner->arena;
    struct macros macros = {.outer = &((const struct bare *)tuner->state)->defaults};
    VEC_EACH (flag, flags) {
        const char *name = text_after(*flag, "-D");
        const char *equals = name ? strchr(name, '=') : NULL;
        if (equals)
            map_put(arena, &macros.map, name, (size_t)(equals - name), (void *)(equals + 1));
    }
    return call_parse(arena, text, &macros, call, error) || blame(text, error);
}

bool bare_resolve(struct tuner *tuner, const struct bare_launch *launch, const struct strvec *flags,
                  struct kernel_call *call, struct error *error) {
    if (!parse(tuner, launch->text, flags, call, error)) return false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        struct call_argument *argument = &call->arguments.items[i];
        const struct call_argument *model = &launch->model.arguments.items[i];
        if (argument->buffer) {
            *argument = *model;
            continue;
        }
        const struct number_type *type = argument->value.type = model->value.type;
        if (!number_fits(argument->value, type) ||
            (argument->value.is_real && type->element == ELEMENT_EXACT)) {
            error_format(error, "argument %zu is %.17g, which does not fit %s", i + 1,
                         number_value(argument->value), type->name);
            return blame(launch->text, error);
        }
    }
    return true;
}

// Results can be compared only in buffers of one size, so all configurations get the largest.
static void widen_buffers(struct tuner *tuner, struct bare_launch *launch) {
    struct macros macros = {.outer = &((const struct bare *)tuner->state)->defaults};
    VEC_EACH (point, &tuner->grid->points) {
        struct arena scratch = {0};
        struct kernel_call call;
        struct error reported_later;
        grid_bind(tuner->arena, tuner->grid, *point, &macros);
        bool ok = call_parse(&scratch, launch->text, &macros, &call, &reported_later);
        for (size_t i = 0; ok && i < call.arguments.count; i++) {
            uint64_t *count = &launch->model.arguments.items[i].count;
            *count = MAX(*count, call.arguments.items[i].count);
        }
        arena_release(&scratch);
    }
}

static bool add_launch(struct tuner *tuner, const char *text, struct error *error) {
    struct bare *bare = tuner->state;
    struct bare_launch launch = {.text = text};
    struct strvec symbols = {0};
    size_t index = 0;
    VEC_EACH (kernel, &tuner->kernels) strvec_push(tuner->arena, &symbols, (*kernel)->item->name);
    if (!parse(tuner, text, &(struct strvec){0}, &launch.model, error) ||
        !call_find_kernel(tuner->arena, launch.model.kernel, &symbols, &index, error))
        return blame(text, error);
    launch.kernel = tuner->kernels.items[index];
    if (!signature_match(tuner->arena, launch.kernel, &launch.model, error))
        return blame(text, error);
    widen_buffers(tuner, &launch);
    VEC_EACH (argument, &launch.model.arguments) {
        uint64_t offset = 0;
        if (argument->file && !buffer_measure(argument, &offset, error)) return blame(text, error);
    }
    VEC_PUSH(tuner->arena, &bare->launches, launch);
    return true;
}

static bool set_command(struct tuner *tuner, struct build *build, const char *cubin,
                        const struct strvec *flags, struct error *error) {
    struct arena *arena = tuner->arena;
    const struct bare *bare = tuner->state;
    struct command command = {0};
    strvec_push_all(arena, &command.argv, path_installed(arena, "libexec/nvcc-tuned/launcher"),
                    cubin, bare->tally, NULL);
    VEC_EACH (launch, &bare->launches) {
        struct kernel_call call;
        if (!bare_resolve(tuner, launch, flags, &call, error)) return false;
        strvec_push(arena, &command.argv, call_format(arena, &call));
    }
    VEC_PUSH(arena, &build->commands, command);
    return true;
}

static struct strvec words_for(struct tuner *tuner, const char *cubin, const struct strvec *flags) {
    struct strvec words = program_words(tuner, &tuner->options->words, cubin);
    strvec_push(tuner->arena, &words, "-cubin");
    strvec_append(tuner->arena, &words, flags);
    return words;
}

static bool compile(struct tuner *tuner, const char *cubin, const struct strvec *flags,
                    struct error *error) {
    struct strvec words = words_for(tuner, cubin, flags);
    if (!program_plan(tuner, &words, PHASE_CUBIN, error)) return false;
    if (tuner->sources.count > 1) return error_set(error, "--launch takes one source file");
    survey_begin(tuner);
    return program_build_baseline(tuner, error);
}

// A macro starts at the source's own value, or else at the first one listed.
static struct strvec set_defaults(struct tuner *tuner) {
    struct bare *bare = tuner->state;
    struct strvec first = grid_flags(tuner->arena, tuner->grid, tuner->grid->points.items[0]);
    struct strvec missing = {0};
    bare->defaults.outer = survey_macros(tuner);
    for (size_t i = 0; i < first.count; i++) {
        const char *name = tuner->grid->axes.items[i].name;
        if (map_get_text(&bare->defaults.outer->map, name)) continue;
        map_put_text(tuner->arena, &bare->defaults.map, name, strchr(first.items[i], '=') + 1);
        strvec_push(tuner->arena, &missing, first.items[i]);
    }
    return missing;
}

static bool prepare_first(struct tuner *tuner, const char *cubin, struct error *error) {
    const struct tune_options *options = tuner->options;
    struct bare *bare = tuner->state = ARENA_NEW(tuner->arena, struct bare, 1);
    bare->tally = tuner_path(tuner, "tally", "");
    if (options->build || options->apps.count || options->arguments.count)
        return error_set(
            error, "--launch runs a kernel itself, so it takes no --build, --app or arguments");
    bool built = compile(tuner, cubin, &(struct strvec){0}, error);
    if (!tuner->survey || !survey_finish(tuner, error)) return false;
    struct strvec missing = set_defaults(tuner);
    if (!built && missing.count) {
        bare->supplied = missing;
        built = compile(tuner, cubin, &missing, error);
        tuner_note(tuner, "The source does not build as it is, so the baseline has %s",
                   strvec_join(tuner->arena, &missing, " "));
    }
    for (size_t i = 0; built && i < options->launches.count; i++)
        built = add_launch(tuner, options->launches.items[i], error);
    return built;
}

static bool prepare(struct tuner *tuner, struct error *error) {
    const char *cubin = tuner_path(tuner, "kernels", ".cubin");
    const struct bare *bare = tuner->state;
    return (bare ? compile(tuner, cubin, &tuner->flags, error)
                 : prepare_first(tuner, cubin, error)) &&
           set_command(tuner, &tuner->baseline, cubin, &tuner->flags, error);
}

static bool start_build(struct tuner *tuner, const char *lock, struct build *build,
                        struct error *error) {
    const struct bare *bare = tuner->state;
    const char *cubin = tuner_path(tuner, "kernels", ".cubin");
    struct strvec words =
        words_for(tuner, cubin, build->flags.count ? &(struct strvec){0} : &bare->supplied);
    if (set_command(tuner, build, cubin, &build->flags, error)) {
        program_start_build(tuner, &words, lock, build);
        return true;
    }
    // A configuration that has no launch fails like one that does not build.
    build->job = (struct job){
        .finished = true, .status = W_EXITCODE(1, 0), .output = strbuf_new(tuner->arena)};
    strbuf_add(&build->job.output, error->message);
    return true;
}

static bool finish(struct tuner *tuner, struct error *error) {
    VEC_EACH (launch, &((const struct bare *)tuner->state)->launches) {
        struct kernel_call call;
        if (!bare_resolve(tuner, launch, &tuner->flags, &call, error)) return false;
        const char *head = call_format_head(tuner->arena, &call);
        if (!text_equal(head, call_format_head(tuner->arena, &launch->model)))
            tuner_note(tuner, "With these macros your own code must launch %s", head);
    }
    return true;
}

const struct subject bare_subject = {
    .prepare = prepare, .start_build = start_build, .finish = finish};
