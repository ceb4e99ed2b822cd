#include "tune/project/tree.h"

#include "base/cache.h"
#include "base/file.h"
#include "base/path.h"

#include <elf.h>
#include <fcntl.h>
#include <fts.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 1000000 };

struct product {
    const char *path;
    const char *copy; // of what is there now
    mode_t mode;
    uint64_t stamp; // of the file as we last saw it
};

struct touch {
    const char *path;
    struct timespec before, ours;
};

struct visit {
    bool (*file)(struct tree *tree, const FTSENT *entry, void *context, struct error *error);
    void *context;
};

static bool is_inside(const char *path, const char *directory) {
    const char *rest = text_after(path, directory);
    return rest && (!*rest || *rest == '/');
}

void tree_add_root(struct tree *tree, const char *directory) {
    struct arena *arena = tree->arena;
    for (const char *above = directory; !text_equal(above, "/");
         above = path_directory(arena, above)) {
        if (file_exists(path_join(arena, above, "CMakeCache.txt"))) directory = above;
    }
    struct strvec roots = {0};
    VEC_EACH (root, &tree->roots) {
        if (is_inside(directory, *root)) return;
        if (!is_inside(*root, directory)) strvec_push(arena, &roots, *root);
    }
    strvec_push(arena, &roots, directory);
    tree->roots = roots;
}

static bool is_skipped(const struct tree *tree, const FTSENT *directory) {
    return text_equal(directory->fts_name, ".git") || text_equal(directory->fts_name, ".hg") ||
           text_equal(directory->fts_path, tree->store);
}

static bool walk(struct tree *tree, struct visit visit, struct error *error) {
    FTS *files = fts_open((char *const *)tree->roots.items, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!files) return error_errno(error, "cannot read %s", tree->roots.items[0]);
    bool ok = true;
    size_t count = 0;
    for (FTSENT *entry; ok && (entry = fts_read(files));) {
        if (entry->fts_info == FTS_D && is_skipped(tree, entry)) fts_set(files, entry, FTS_SKIP);
        if (entry->fts_info == FTS_F) ok = visit.file(tree, entry, visit.context, error);
        if (++count <= MOST_FILES) continue;
        error_format(error, "%s holds more files than the limit of %d", tree->roots.items[0],
                     MOST_FILES);
        ok = error_hint(error, "run --autotune in the project's own directory");
    }
    fts_close(files);
    return ok;
}

// A command is either one string or a list of words. Only the name of its compiler matters here.
static void add_listed_sources(struct arena *arena, const char *database, struct strvec *sources) {
    json_t *entries = json_load_file(database, 0, NULL);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const json_t *line = json_object_get(entry, "command");
        const char *command =
            json_string_value(line ? line : json_array_get(json_object_get(entry, "arguments"), 0));
        const char *directory = json_string_value(json_object_get(entry, "directory"));
        const char *file = json_string_value(json_object_get(entry, "file"));
        if (command && directory && file && memmem(command, strcspn(command, " "), "nvcc", 4))
            strvec_push(arena, sources, path_resolve(arena, path_join(arena, directory, file)));
    }
    json_decref(entries);
}

static bool note_source(struct tree *tree, const FTSENT *entry, void *sources,
                        struct error *error) {
    (void)error;
    if (text_ends_with(entry->fts_name, ".cu"))
        strvec_push(tree->arena, sources, arena_strdup(tree->arena, entry->fts_path));
    if (text_equal(entry->fts_name, "compile_commands.json"))
        add_listed_sources(tree->arena, entry->fts_path, sources);
    return true;
}

bool tree_find_sources(struct tree *tree, struct strvec *sources, struct error *error) {
    return walk(tree, (struct visit){note_source, sources}, error);
}

// Only what a running program can load. Nothing that a person writes looks like this.
static bool is_product(const char *path) {
    if (text_ends_with(path, ".fatbin")) return true;
    Elf64_Ehdr header;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    bool whole = fd_read_all(fd, &header, sizeof header);
    close(fd);
    return whole && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

static bool is_earlier(struct timespec a, struct timespec b) {
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

// Copies are named by their content, so that builds share what they have in common.
static bool keep_file(struct tree *tree, const FTSENT *entry, void *since, struct error *error) {
    if (is_earlier(entry->fts_statp->st_ctim, *(const struct timespec *)since) ||
        !is_product(entry->fts_path))
        return true;
    struct product *product = map_get_text(&tree->by_path, entry->fts_path);
    if (!product) {
        product = ARENA_NEW(tree->arena, struct product, 1);
        product->path = arena_strdup(tree->arena, entry->fts_path);
        map_put_text(tree->arena, &tree->by_path, product->path, product);
        VEC_PUSH(tree->arena, &tree->products, product);
    }
    struct arena scratch = {0};
    struct strbuf content;
    bool ok = file_read(&scratch, product->path, FILE_LIMIT_GENERATED, &content, error);
    if (ok) {
        uint64_t hash = hash_bytes(0, content.text, content.length);
        product->copy = path_join(tree->arena, tree->store, hash_format(&scratch, hash));
        product->stamp = cache_key_file(0, product->path);
        product->mode = entry->fts_statp->st_mode & ALLPERMS;
        ok = file_exists(product->copy) ||
             file_write(product->copy, content.text, content.length, error);
    }
    arena_release(&scratch);
    return ok;
}

bool tree_keep(struct tree *tree, struct timespec since, struct image *image, struct error *error) {
    if (!walk(tree, (struct visit){keep_file, &since}, error)) return false;
    VEC_EACH (product, &tree->products)
        map_put_text(tree->arena, &image->copies, (*product)->path, (void *)(*product)->copy);
    return true;
}

static bool put_back(struct product *product, const char *copy, struct error *error) {
    if (file_exists(product->path) && cache_key_file(0, product->path) != product->stamp) {
        error_format(error, "something else changed %s during the tuning", product->path);
        return error_hint(error, "let nothing else build in this tree meanwhile");
    }
    struct arena scratch = {0};
    struct strbuf content;
    bool ok = file_read(&scratch, copy, FILE_LIMIT_GENERATED, &content, error) &&
              file_replace(product->path, content.text, content.length, error) &&
              (chmod(product->path, product->mode) == 0 ||
               error_errno(error, "cannot write %s", product->path));
    arena_release(&scratch);
    product->copy = copy;
    product->stamp = cache_key_file(0, product->path);
    return ok;
}

bool tree_restore(struct tree *tree, const struct image *image, struct error *error) {
    VEC_EACH (product, &tree->products) {
        const char *copy = map_get_text(&image->copies, (*product)->path);
        // A build that fails may remove its target.
        bool in_place = text_equal(copy, (*product)->copy) && file_exists((*product)->path);
        if (copy && !in_place && !put_back(*product, copy, error)) return false;
    }
    return true;
}

static bool set_date(const char *path, struct timespec date) {
    return utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, date}, 0) == 0;
}

struct touches tree_touch(struct arena *arena, const struct strvec *sources) {
    struct touches touches = {0};
    // The kernel's own "now" is coarse, and could equal the date of an object that was just built.
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    VEC_EACH (source, sources) {
        struct stat before;
        struct stat after;
        if (stat(*source, &before) == 0 &&
            (set_date(*source, now) || utimensat(AT_FDCWD, *source, NULL, 0) == 0) &&
            stat(*source, &after) == 0)
            VEC_PUSH(arena, &touches, (struct touch){*source, before.st_mtim, after.st_mtim});
    }
    return touches;
}

void tree_untouch(const struct touches *touches) {
    VEC_EACH (touch, touches) {
        struct stat status;
        if (stat(touch->path, &status) == 0 && !is_earlier(touch->ours, status.st_mtim) &&
            !is_earlier(status.st_mtim, touch->ours))
            set_date(touch->path, touch->before);
    }
}
