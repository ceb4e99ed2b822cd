#include "code/resources.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Sets `value` from the number that stands before `unit`, if the line has one.
static void read_amount(const char *line, const char *unit, unsigned *value) {
    const char *at = strstr(line, unit);
    if (!at) return;
    while (at > line && isdigit((unsigned char)at[-1])) at--;
    *value = (unsigned)strtoul(at, NULL, 10);
}

struct map resources_parse(struct arena *arena, const char *report) {
    static const char entry[] = "Compiling entry function '";
    static const char properties[] = "Function properties for ";
    struct map kernels = {0};
    struct strvec lines = {0};
    struct resources *kernel = NULL;
    struct resources *subject = NULL; // NULL while the lines are about a called function
    strvec_split(arena, &lines, report, "\n");
    VEC_EACH (line, &lines) {
        const char *name = strstr(*line, entry);
        if (name) {
            name += strlen(entry);
            kernel = ARENA_NEW(arena, struct resources, 1);
            map_put(arena, &kernels, name, strcspn(name, "'"), kernel);
        } else if ((name = strstr(*line, properties))) {
            subject = map_get_text(&kernels, name + strlen(properties));
        } else if (kernel && strstr(*line, ": Used ")) {
            read_amount(*line, " registers", &kernel->registers);
            read_amount(*line, " bytes smem", &kernel->shared);
        } else if (subject) {
            read_amount(*line, " bytes stack frame", &subject->stack);
            read_amount(*line, " bytes spill stores", &subject->spill_stores);
            read_amount(*line, " bytes spill loads", &subject->spill_loads);
        }
    }
    return kernels;
}
