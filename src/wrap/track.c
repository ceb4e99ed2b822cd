// Keeping objects fresh. nvcc writes its depfile from the preprocessor's line markers, and a
// compiler cache hashes the preprocessor's output. So one small generated header serves both: its
// line markers name the files that decided the plan.
#include "base/cache.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "wrap/caller.h"
#include "wrap/planner.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Makes the file unless it exists. It is dated long ago, or the build that first needs it would
// look out of date.
static bool provide(struct arena *arena, const char *path, const char *content) {
    static const struct timespec long_ago[] = {{.tv_sec = 1000000000}, {.tv_sec = 1000000000}};
    struct stat status;
    if (stat(path, &status) == 0 && (size_t)status.st_size == strlen(content)) return true;
    char *temporary = arena_printf(arena, "%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0) return false;
    bool ok = fd_write_all(fd, content, strlen(content)) && futimens(fd, long_ago) == 0;
    ok = close(fd) == 0 && ok && rename(temporary, path) == 0;
    if (!ok) unlink(temporary);
    return ok;
}

// A project's own files are named the way that its source is, so that a cache which makes paths
// relative still hits in another checkout.
static void add_marker(const struct planner *planner, struct strbuf *header, const char *path) {
    struct arena *arena = planner->arena;
    const struct plan_source *source = planner->plan->sources.items;
    const char *directory = path_join(arena, path_directory(arena, path), "");
    if (*source->name != '/' && text_starts_with(source->path, directory))
        path = path_relative(arena, path_resolve(arena, "."), path);
    // A depfile has no way to hold these characters.
    if (!strpbrk(path, "\"\\\n\t:;#$%*?[=|")) strbuf_printf(header, "#line 1 \"%s\"\n", path);
}

static void add_markers(const struct planner *planner, struct strbuf *header) {
    const struct plan *plan = planner->plan;
    VEC_EACH (path, &plan->watched) add_marker(planner, header, *path);
    VEC_EACH (source, &plan->sources) {
        if (!planner_wants_results(planner) || strvec_contains(&plan->watched, source->lock_path))
            continue;
        const char *stand_in = lock_stand_in(planner->arena, source->path);
        if (stand_in && provide(planner->arena, stand_in, ""))
            add_marker(planner, header, stand_in);
    }
}

// All that we change about the output which the user's words do not show.
static uint64_t hash_of_changes(const struct planner *planner) {
    const struct plan *plan = planner->plan;
    uint64_t hash = hash_text(hash_text(0, NVCC_TUNED_VERSION), plan->toolkit.version);
    for (size_t i = planner->first_added; i < plan->args.list.count; i++)
        hash = hash_text(hash, nvcc_arg_text(planner->arena, &plan->args.list.items[i]));
    hash = hash_bytes(hash, &plan->fixed, sizeof plan->fixed);
    VEC_EACH (source, &plan->sources) {
        VEC_EACH (result, &source->results) {
            hash = hash_text(hash_text(hash, result->arch), result->code ? result->code : "");
            VEC_EACH (kernel, &result->kernels) {
                hash = hash_text(hash_text(hash, kernel->name), kernel->code);
                hash = hash_text(hash_text(hash, kernel->settings),
                                 kernel->tuned ? kernel->tuned : "");
            }
        }
    }
    return hash;
}

void planner_track(struct planner *planner) {
    struct arena *arena = planner->arena;
    const struct plan *plan = planner->plan;
    if (!plan->sources.count || text_equal(planner_setting(planner, KEY_TRACK)->value, "off"))
        return;
    bool preprocesses = plan->summary.phase == PHASE_PREPROCESS;
    if (!preprocesses && !plan->summary.lists_dependencies) return;
    bool for_cache = caller_is_compiler_cache(arena);
    if (!for_cache && !plan->summary.lists_dependencies) return;

    struct strbuf header = strbuf_new(arena);
    add_markers(planner, &header);
    // On seeing this macro's name, ccache stops trusting a list of files. Such a list would miss a
    // new file, another card or a changed variable.
    if (for_cache) strbuf_add(&header, "/* __TIME__ */\n");
    if (for_cache && preprocesses)
        strbuf_printf(&header, "#pragma nvcc_tuned h%s\n",
                      hash_format(arena, hash_of_changes(planner)));
    const char *directory = cache_directory(arena);
    const char *path = arena_printf(arena, "%s/settings-%s.h", directory ? directory : "",
                                    hash_format(arena, hash_text(0, header.text)));
    if (!directory || !provide(arena, path, header.text)) {
        planner_notice(planner,
                       "warning: no cache directory can be written, so a change of settings "
                       "will not rebuild this file; set XDG_CACHE_HOME");
        return;
    }
    planner_add(planner, arena_printf(arena, "-include=%s", path),
                "so that a change of settings rebuilds this file");
    if (plan->summary.lists_dependencies && !nvcc_args_find(&plan->args, "-MP"))
        planner_add(planner, "-MP", "so that make carries on when a settings file is deleted");
}
