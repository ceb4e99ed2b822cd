#include "code/cubin.h"

#include "base/hash.h"

#include <fcntl.h>
#include <libelf.h>
#include <unistd.h>

static bool hash_sections(Elf *elf, uint64_t *hash) {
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

bool cubin_hash(const char *path, uint64_t *hash, struct error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return error_errno(error, "cannot read %s", path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    bool ok = (elf && hash_sections(elf, hash)) || error_set(error, "%s is not a cubin", path);
    elf_end(elf);
    close(fd);
    return ok;
}
