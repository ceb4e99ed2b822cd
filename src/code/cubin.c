#include "code/cubin.h"

#include "base/text.h"

#include <fcntl.h>
#include <libelf.h>
#include <unistd.h>

static bool hash_sections(Elf *elf, void *context) {
    uint64_t *hash = context;
    *hash = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (!header) return false;
        if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOBITS) continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf) *hash = hash_bytes(*hash, data->d_buf, data->d_size);
    }
    return *hash != 0;
}

struct code_listing {
    struct arena *arena;
    struct map *functions;
    struct strvec *names;
};

static bool list_code(Elf *elf, void *context) {
    const struct code_listing *listing = context;
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0) return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        const char *name = header ? elf_strptr(elf, names, header->sh_name) : NULL;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (!name || !(name = text_after(name, ".text.")) || !data || !data->d_buf) continue;
        struct machine_code *code = ARENA_NEW(listing->arena, struct machine_code, 1);
        *code = (struct machine_code){data->d_size, hash_bytes(0, data->d_buf, data->d_size)};
        name = arena_strdup(listing->arena, name);
        map_put_text(listing->arena, listing->functions, name, code);
        strvec_push(listing->arena, listing->names, name);
    }
    return true;
}

static bool read_cubin(const char *path, bool (*reader)(Elf *elf, void *context), void *context,
                       struct error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return error_errno(error, "cannot read %s", path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    bool ok = (elf && reader(elf, context)) || error_set(error, "%s is not a cubin", path);
    elf_end(elf);
    close(fd);
    return ok;
}

bool cubin_hash(const char *path, uint64_t *hash, struct error *error) {
    return read_cubin(path, hash_sections, hash, error);
}

bool cubin_read_code(struct arena *arena, const char *path, struct map *functions,
                     struct error *error) {
    return read_cubin(path, list_code,
                      &(struct code_listing){arena, functions, &(struct strvec){0}}, error);
}

bool cubin_functions(struct arena *arena, const char *path, struct strvec *names,
                     struct error *error) {
    *names = (struct strvec){0};
    return read_cubin(path, list_code, &(struct code_listing){arena, &(struct map){0}, names},
                      error);
}
