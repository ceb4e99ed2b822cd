#include "cli/autotune.h"

#include "base/file.h"
#include "cli/print.h"
#include "explain/explain.h"
#include "report/progress.h"
#include "report/tune_json.h"
#include "report/tune_page.h"
#include "report/tune_table.h"
#include "tune/section.h"
#include "tune/tune.h"

// The measurements are worth a page even if the sources cannot be compiled once more.
static bool write_report(struct arena *arena, struct tune_result *result, const char *path,
                         struct error *error) {
    struct build_facts untuned;
    bool explained = explain_subjects(arena, &result->sources, &untuned, error);
    if (!explained)
        strvec_push(arena, &result->notes,
                    arena_printf(arena, "There are no findings, since %s", error->message));
    struct strbuf page =
        tune_page(arena, result, explained && untuned.kernels.count ? &untuned : NULL);
    return file_write(path, page.text, page.length, error);
}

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
    if (options.json && !json_save(tune_json(&result), options.json, &error))
        return print_error(&error);
    return !options.report || write_report(arena, &result, options.report, &error)
               ? 0
               : print_error(&error);
}
