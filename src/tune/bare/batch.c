#include "tune/bare/batch.h"

#include "base/file.h"
#include "base/path.h"
#include "code/cubin.h"
#include "tune/bare/call.h"
#include "tune/sweep/survey.h"

#include <sys/param.h>

enum { LARGEST_BATCH = 16 };

// nvcc has the preprocessor read this first.
static const char runtime_header[] = "-include \"cuda_runtime.h\"";

struct batches {
    struct tuner *tuner;
    struct source source;
    const struct variants *variants;
    const char *kernel;
    void (*built)(struct tuner *, struct configuration *, const char *symbol);
    const char *headers, *macros; // what cuda_runtime.h comes to, and what it defines
    struct job readers[2];
    VEC(struct batch *) list;
    bool cancelled;
};

struct batch {
    struct batches *all;
    VEC(struct configuration *) members;
    const char *directory;
    struct job preprocess, compile;
};

static void run(struct batches *batches, struct job *job, const char *line,
                void (*on_finish)(struct job *), void *context) {
    *job = (struct job){.command =
                            stages_command(batches->tuner->arena, batches->variants->stages, line),
                        .on_finish = on_finish,
                        .context = context};
    pool_add(&batches->tuner->pool, job);
}

static const char *file_of(const struct batch *batch, const char *name) {
    return path_join(batch->all->tuner->arena, batch->directory, name);
}

static const char *text_of(const struct batch *batch, size_t member) {
    return file_of(batch, arena_printf(batch->all->tuner->arena, "%zu.ii", member));
}

// The baseline's line may define the macros too.
static const char *without_params(const struct batches *batches) {
    struct strbuf flags = strbuf_new(batches->tuner->arena);
    VEC_EACH (axis, &batches->tuner->grid->axes) strbuf_printf(&flags, " -U%s", axis->name);
    return flags.text;
}

static void preprocessed(struct job *job);

static void preprocess(struct batch *batch) {
    struct batches *batches = batch->all;
    struct arena *arena = batches->tuner->arena;
    const struct stage *stage = batches->variants->ptxas->producer->producer;
    const char *line = text_replace(arena, stage->line, runtime_header,
                                    arena_printf(arena, "-include %s", batches->macros));
    struct strbuf script = strbuf_new(arena);
    strbuf_printf(&script, "mkdir %s", batch->directory);
    for (size_t i = 0; i < batch->members.count; i++)
        strbuf_printf(
            &script, " &&\n%s -w%s %s", text_replace(arena, line, stage->output, text_of(batch, i)),
            without_params(batches), shell_join(arena, &batch->members.items[i]->build.flags));
    run(batches, &batch->preprocess, script.text, preprocessed, batch);
}

static bool has_headers(const struct batches *batches) {
    return batches->readers[0].finished && batches->readers[1].finished;
}

static void add_batch(struct batches *batches, struct configuration **members, size_t count) {
    struct arena *arena = batches->tuner->arena;
    struct batch *batch = ARENA_NEW(arena, struct batch, 1);
    *batch = (struct batch){.all = batches, .directory = tuner_path(batches->tuner, "batch", "")};
    for (size_t i = 0; i < count; i++) VEC_PUSH(arena, &batch->members, members[i]);
    VEC_PUSH(arena, &batches->list, batch);
    if (has_headers(batches)) preprocess(batch);
}

static void fail(struct batch *batch, const struct error *error) {
    directory_remove(batch->directory);
    if (batch->members.count == 1) {
        batch->members.items[0]->code.failure =
            arena_strdup(batch->all->tuner->arena, error->message);
        return;
    }
    VEC_EACH (member, &batch->members) add_batch(batch->all, member, 1);
}

static const char *namespace_of(struct arena *arena, const struct batch *batch, size_t member) {
    return batch->members.count > 1 ? arena_printf(arena, "nvcc_tuned_%zu", member) : "";
}

static bool find_symbols(struct batch *batch, const char **found, struct error *error) {
    struct arena *arena = batch->all->tuner->arena;
    struct strvec symbols;
    if (!job_succeeded(&batch->compile)) return job_error(&batch->compile, "its compile", error);
    if (!cubin_functions(arena, file_of(batch, "batch.cubin"), &symbols, error)) return false;
    for (size_t i = 0; i < batch->members.count; i++) {
        const char *space = namespace_of(arena, batch, i);
        const char *name =
            arena_printf(arena, "%s%s%s", space, *space ? "::" : "", batch->all->kernel);
        size_t index = 0;
        if (!call_find_kernel(arena, name, &symbols, &index, error)) return false;
        found[i] = symbols.items[index];
    }
    return true;
}

static void compiled(struct job *job) {
    struct batch *batch = job->context;
    const char *symbols[LARGEST_BATCH] = {0};
    struct error error;
    if (batch->all->cancelled) return;
    if (!find_symbols(batch, symbols, &error)) {
        fail(batch, &error);
        return;
    }
    for (size_t i = 0; i < batch->members.count; i++) {
        batch->members.items[i]->code.cubin = file_of(batch, "batch.cubin");
        batch->all->built(batch->all->tuner, batch->members.items[i], symbols[i]);
    }
}

// Parts the text of other headers, which cannot stand in a namespace, from the user's.
static void divide(const struct batch *batch, char *text, struct strbuf *headers,
                   struct strbuf *own) {
    struct provenance provenance = {.arena = own->arena, .source = &batch->all->source};
    for (char *line; (line = strsep(&text, "\n"));) {
        provenance_read(&provenance, span_of(line));
        struct strbuf *part = provenance.file ? own : headers;
        strbuf_printf(part, "%s\n", line);
    }
}

static bool join_texts(const struct batch *batch, struct strbuf *all, struct error *error) {
    struct arena *arena = all->arena;
    const char *first_headers = NULL;
    for (size_t i = 0; i < batch->members.count; i++) {
        struct strbuf text;
        struct strbuf headers = strbuf_new(arena);
        struct strbuf own = strbuf_new(arena);
        if (!file_read(arena, text_of(batch, i), FILE_LIMIT_GENERATED, &text, error)) return false;
        if (batch->members.count == 1) {
            strbuf_add(all, text.text);
            return true;
        }
        divide(batch, text.text, &headers, &own);
        if (!first_headers) strbuf_add(all, first_headers = headers.text);
        if (!text_equal(headers.text, first_headers))
            return error_set(error, "the configurations read different headers");
        strbuf_printf(all, "namespace %s {\n%s}\n", namespace_of(arena, batch, i),
                      text_replace(arena, own.text, "extern \"C\"", "extern \"C++\""));
    }
    return true;
}

static const char *compile_line(const struct batch *batch) {
    struct arena *arena = batch->all->tuner->arena;
    const struct stage *ptxas = batch->all->variants->ptxas;
    const struct stage *cicc = ptxas->producer;
    const char *line = arena_printf(
        arena, "%s &&\n%s",
        text_replace(arena, cicc->line, cicc->input, file_of(batch, "batch.ii")),
        text_replace(arena, ptxas->line, ptxas->output, file_of(batch, "batch.cubin")));
    line = text_replace(arena, line, path_join(arena, path_directory(arena, cicc->output), ""),
                        file_of(batch, ""));
    return arena_printf(arena, "%s &&\nrm -f %s/*.ii %s/tmpxft*", line, batch->directory,
                        batch->directory);
}

static void preprocessed(struct job *job) {
    struct batch *batch = job->context;
    struct arena scratch = {0};
    struct strbuf all;
    struct error error;
    if (batch->all->cancelled) return;
    if ((job_succeeded(job) || job_error(job, "its compile", &error)) &&
        file_read(&scratch, batch->all->headers, FILE_LIMIT_GENERATED, &all, &error) &&
        join_texts(batch, &all, &error) &&
        file_write(file_of(batch, "batch.ii"), all.text, all.length, &error))
        run(batch->all, &batch->compile, compile_line(batch), compiled, batch);
    else
        fail(batch, &error);
    arena_release(&scratch);
}

static void headers_read(struct job *job) {
    struct batches *batches = job->context;
    size_t waiting = has_headers(batches) && !batches->cancelled ? batches->list.count : 0;
    for (size_t i = 0; i < waiting; i++) preprocess(batches->list.items[i]);
}

struct batches *batches_new(struct tuner *tuner, const char *kernel,
                            void (*built)(struct tuner *, struct configuration *,
                                          const char *symbol)) {
    struct arena *arena = tuner->arena;
    const struct variants *variants = &tuner->units.items[0]->variants;
    const struct stage *stage = variants->ptxas->producer->producer;
    const char *end = stage ? strstr(stage->line, runtime_header) : NULL;
    if (!end) return NULL;
    struct batches *batches = ARENA_NEW(arena, struct batches, 1);
    *batches = (struct batches){.tuner = tuner,
                                .source = tuner->sources.items[0],
                                .variants = variants,
                                .kernel = kernel,
                                .built = built,
                                .headers = tuner_path(tuner, "headers", ".ii"),
                                .macros = tuner_path(tuner, "macros", ".h")};
    const char *line = arena_printf(arena, "%.*s%s%s /dev/null", (int)(end - stage->line),
                                    stage->line, runtime_header, without_params(batches));
    run(batches, &batches->readers[0], arena_printf(arena, "%s -o %s", line, batches->headers),
        headers_read, batches);
    run(batches, &batches->readers[1], arena_printf(arena, "%s -dM -o %s", line, batches->macros),
        headers_read, batches);
    return batches;
}

void batches_start(struct batches *batches, struct configuration **configurations, size_t count) {
    size_t width = batches->tuner->pool.width;
    size_t size = howmany(count, width * howmany(count, width * LARGEST_BATCH));
    for (size_t at = 0; at < count; at += size)
        add_batch(batches, configurations + at, MIN(size, count - at));
}

void batches_cancel(struct batches *batches) {
    struct pool *pool = &batches->tuner->pool;
    batches->cancelled = true;
    // Last first, so that cancelling one job does not start the next.
    for (size_t i = batches->list.count; i-- > 0;) {
        struct batch *batch = batches->list.items[i];
        if (batch->compile.context) pool_cancel(pool, &batch->compile);
        if (batch->preprocess.context) pool_cancel(pool, &batch->preprocess);
    }
}
