#include "cli/autotune.h"

#include "cli/print.h"
#include "report/progress.h"
#include "report/tune_json.h"
#include "report/tune_table.h"
#include "tune/section.h"
#include "tune/tune.h"

int autotune_command(struct arena *arena, const struct strvec *words) {
    struct tune_options options;
    struct tune_result result;
    struct error error;
    bool tuned = section_read_options(arena, words, &options, &error) &&
                 tune(arena, &options, progress_show, &result, &error);
    progress_clear();
    if (!tuned) return print_error(&error);
    result.command = arena_printf(arena, "nvcc-tuned %s", shell_join(arena, words));
    tune_table_print(arena, text_equal(options.json, "-") ? stderr : stdout, &result);
    return !options.json || json_save(tune_json(&result), options.json, &error)
               ? 0
               : print_error(&error);
}
