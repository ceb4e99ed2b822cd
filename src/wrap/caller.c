#include "wrap/caller.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAPS_LIMIT = 64 << 20 };

static const char *parent_program(struct arena *arena) {
    return path_name(path_resolve(arena, arena_printf(arena, "/proc/%d/exe", getppid())));
}

bool caller_is_compiler_cache(struct arena *arena) {
    // ccache sets this for all that it starts, so it shows through a script between us.
    return getenv("CCACHE_DISABLE") || text_ends_with(parent_program(arena), "cache");
}

bool caller_is_sccache(struct arena *arena) { return text_equal(parent_program(arena), "sccache"); }

bool caller_is_pycuda(struct arena *arena) {
    struct strbuf maps;
    struct error ignored;
    return file_read(arena, arena_printf(arena, "/proc/%d/maps", getppid()), MAPS_LIMIT, &maps,
                     &ignored) &&
           strstr(maps.text, "/pycuda/_driver");
}
