#include "tune/sweep/survey.h"

#include "base/file.h"
#include "base/path.h"
#include "nvcc/depfile.h"

#include <ctype.h>
#include <unistd.h>

struct input {
    const char *path, *hash;
    uint32_t mentions;
};

struct inputs {
    const struct input **items;
    size_t count, capacity;
};

struct preprocessing {
    struct job job;
    struct source source;
    const char *output;
    bool flagged;
};

struct survey {
    VEC(struct preprocessing *) pending;
    struct map files;     // `struct input` by path
    struct map by_source; // `struct inputs` by the source's path
    struct macros defined;
};

void provenance_read(struct provenance *provenance, struct span line) {
    struct arena *arena = provenance->arena;
    const struct source *source = provenance->source;
    struct line_marker marker;
    if (!line_marker_read(line, &marker)) return;
    // A system header's macro in the user's line is marked as the system's, so a file's first
    // marker decides.
    const char *path = map_get(&provenance->known, marker.file.text, marker.file.length);
    if (!path) {
        const char *name = span_copy(arena, marker.file);
        const char *plain =
            text_replace(arena, text_replace(arena, name, "\\\"", "\""), "\\\\", "\\");
        path = path_resolve(arena,
                            path_join(arena, source->directory ? source->directory : ".", plain));
        const char *toolkit = path_join(arena, path_resolve(arena, source->plan->toolkit.root), "");
        if (!text_equal(path, source->file->path) &&
            (marker.system || *name == '<' || text_ends_with(name, "/") ||
             text_starts_with(path, toolkit)))
            path = "";
        map_put_text(arena, &provenance->known, name, (void *)path);
    }
    provenance->file = *path ? path : NULL;
}

static void start(struct tuner *tuner, const struct source *source, const struct strvec *flags) {
    struct arena *arena = tuner->arena;
    struct preprocessing *step = ARENA_NEW(arena, struct preprocessing, 1);
    struct command *command = &step->job.command;
    *step = (struct preprocessing){.job.command = variants_plan_command(arena, source->plan),
                                   .source = *source,
                                   .output = tuner_path(tuner, "survey", ".ii"),
                                   .flagged = flags->count > 0};
    command->directory = source->directory;
    command->argv.count = 1;
    command->argv.items[1] = NULL;
    VEC_EACH (arg, &source->plan->args.list) {
        if (!nvcc_arg_is_input(arg) && !nvcc_arg_is(arg, "-o") && !nvcc_arg_is(arg, "-optf") &&
            !nvcc_arg_is(arg, "-t"))
            nvcc_arg_push(arena, &command->argv, arg);
    }
    strvec_append(arena, &command->argv, flags);
    strvec_push_all(arena, &command->argv, source->file->name, "-E", "-Xcompiler=-dD", "-o",
                    step->output, NULL);
    strvec_push(arena, &command->environment, arena_printf(arena, "TMPDIR=%s", tuner->scratch));
    VEC_PUSH(arena, &tuner->survey->pending, step);
    pool_add(&tuner->pool, &step->job);
}

void survey_add(struct tuner *tuner, const struct strvec *flags) {
    VEC_EACH (source, &tuner->sources) start(tuner, source, flags);
}

void survey_begin(struct tuner *tuner) {
    if (tuner->survey) return;
    tuner->survey = ARENA_NEW(tuner->arena, struct survey, 1);
    struct strvec first = grid_flags(tuner->arena, tuner->grid, tuner->grid->points.items[0]);
    survey_add(tuner, &(struct strvec){0});
    if (first.count) survey_add(tuner, &first);
}

static bool names(const char *text, const char *name) {
    for (const char *at = text; (at = strstr(at, name)); at++) {
        bool starts = at == text || (!isalnum((unsigned char)at[-1]) && at[-1] != '_');
        if (starts && identifier_length(at) == strlen(name)) return true;
    }
    return false;
}

// NULL for a name that only a #line gave.
static const struct input *input_at(struct tuner *tuner, const char *path) {
    struct input *input = map_get_text(&tuner->survey->files, path);
    struct arena scratch = {0};
    struct strbuf content;
    struct error ignored;
    if (!input && file_read(&scratch, path, FILE_LIMIT_GENERATED, &content, &ignored)) {
        input = ARENA_NEW(tuner->arena, struct input, 1);
        input->path = arena_strdup(tuner->arena, path);
        input->hash = hash_format(tuner->arena, hash_bytes(0, content.text, content.length));
        for (size_t i = 0; i < tuner->grid->axes.count; i++)
            input->mentions |= (uint32_t)names(content.text, tuner->grid->axes.items[i].name) << i;
        map_put_text(tuner->arena, &tuner->survey->files, input->path, input);
    }
    arena_release(&scratch);
    return input;
}

static void add_input(struct tuner *tuner, const char *source, const char *path) {
    struct inputs *inputs = map_get_text(&tuner->survey->by_source, source);
    const struct input *input = input_at(tuner, path);
    if (!inputs) {
        inputs = ARENA_NEW(tuner->arena, struct inputs, 1);
        map_put_text(tuner->arena, &tuner->survey->by_source, source, inputs);
    }
    VEC_EACH (known, inputs) {
        if (*known == input) return;
    }
    if (input) VEC_PUSH(tuner->arena, inputs, input);
}

static bool add_definition(struct tuner *tuner, const struct preprocessing *step, const char *file,
                           const char *definition, struct error *error) {
    struct arena *arena = tuner->arena;
    const char *name = arena_copy(arena, definition, identifier_length(definition));
    const char *text = definition + strlen(name);
    VEC_EACH (axis, &tuner->grid->axes) {
        if (!step->flagged || !text_equal(axis->name, name)) continue;
        error_format(error, "%s defines %s whatever -D says, so --param cannot change it", file,
                     name);
        return error_hint(error, "put the definition between #ifndef %s and #endif", name);
    }
    if (*text == ' ' && !map_get_text(&tuner->survey->defined.map, name))
        map_put_text(arena, &tuner->survey->defined.map, name, text_trim(arena, text));
    return true;
}

// A source may refuse one configuration, and so leave no output.
static bool read_output(struct tuner *tuner, const struct preprocessing *step,
                        struct error *error) {
    struct arena scratch = {0};
    struct provenance provenance = {.arena = &scratch, .source = &step->source};
    struct strbuf content = strbuf_new(&scratch);
    bool ok = !job_succeeded(&step->job) ||
              file_read(&scratch, step->output, FILE_LIMIT_GENERATED, &content, error);
    const char *source = step->source.file->path;
    add_input(tuner, source, source);
    for (char *rest = content.text, *line; ok && (line = strsep(&rest, "\n"));) {
        const char *before = provenance.file;
        const char *definition = text_after(line, "#define ");
        provenance_read(&provenance, span_of(line));
        if (provenance.file && provenance.file != before) add_input(tuner, source, provenance.file);
        if (provenance.file && definition)
            ok = add_definition(tuner, step, provenance.file, definition, error);
    }
    unlink(step->output);
    arena_release(&scratch);
    return ok;
}

bool survey_finish(struct tuner *tuner, struct error *error) {
    VEC_EACH (step, &tuner->survey->pending) {
        pool_wait(&tuner->pool, &(*step)->job);
        bool chosen = tuner->flags.count > 0;
        if (chosen && !job_succeeded(&(*step)->job))
            return job_error(&(*step)->job, "listing the source's headers: the preprocessor",
                             error);
        if (!read_output(tuner, *step, error)) return false;
    }
    tuner->survey->pending.count = 0;
    return true;
}

const struct macros *survey_macros(const struct tuner *tuner) { return &tuner->survey->defined; }

static const struct inputs *inputs_of(const struct tuner *tuner, const struct source *source) {
    return map_get_text(&tuner->survey->by_source, source->file->path);
}

uint32_t survey_mentions(const struct tuner *tuner, const struct source *source) {
    uint32_t mentions = 0;
    VEC_EACH (input, inputs_of(tuner, source)) mentions |= (*input)->mentions;
    return mentions;
}

void survey_add_inputs(struct tuner *tuner, const struct source *source,
                       struct lock_result *result) {
    VEC_EACH (input, inputs_of(tuner, source)) {
        const char *name =
            path_relative(tuner->arena, source->file->lock_directory, (*input)->path);
        VEC_PUSH(tuner->arena, &result->inputs, (struct lock_input){name, (*input)->hash});
    }
}
