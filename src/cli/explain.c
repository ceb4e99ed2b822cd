#include "cli/explain.h"

#include "base/file.h"
#include "cli/print.h"
#include "explain/explain.h"
#include "report/explain_json.h"
#include "report/explain_page.h"
#include "report/explain_table.h"

int explain_command(struct arena *arena, const struct strvec *words) {
    struct explain_options options;
    struct explanation explanation;
    struct error error;
    if (!explain_options_parse(arena, words, &options, &error) ||
        !explain(arena, &options, &explanation, &error))
        return print_error(&error);
    explanation.command = arena_printf(arena, "nvcc-tuned %s", shell_join(arena, words));
    explain_table_print(arena, text_equal(options.json, "-") ? stderr : stdout, &explanation);
    if (options.json && !json_save(explain_json(arena, &explanation), options.json, &error))
        return print_error(&error);
    if (!options.report) return 0;
    struct strbuf page = explain_page(arena, &explanation);
    return file_write(options.report, page.text, page.length, &error) ? 0 : print_error(&error);
}
