#include "tune/bare/call.h"

#include "code/demangle.h"

#include <inttypes.h>

static const uint64_t most_buffer_bytes = 1ULL << 40;
// Small enough to serve as an index, or to be summed.
enum { RANDOM_INTEGERS = 100 };

static bool read_size(struct scanner *scanner, const char *what, uint64_t least, uint64_t most,
                      uint64_t *size) {
    struct number number;
    if (!expression_read(scanner, &number)) return false;
    *size = (uint64_t)number.whole;
    return (!number.is_real && *size >= least && *size <= most) ||
           error_set(scanner->error, "%s is %.17g, not an integer from %" PRIu64 " to %" PRIu64,
                     what, number_value(number), least, most);
}

static bool read_extent(struct scanner *scanner, const char *what, uint32_t extent[3]) {
    bool several = scanner_take(scanner, "dim3");
    size_t axis = 0;
    extent[1] = extent[2] = 1;
    if (several && !scanner_expect(scanner, "(")) return false;
    do {
        uint64_t size = 0;
        if (!read_size(scanner, what, 1, INT32_MAX, &size)) return false;
        extent[axis++] = (uint32_t)size;
    } while (several && axis < 3 && scanner_take(scanner, ","));
    return !several || scanner_expect(scanner, ")");
}

static bool read_element(struct scanner *scanner, const struct number_type *type,
                         struct number *value) {
    if (!expression_read(scanner, value)) return false;
    return (number_fits(*value, type) && !(value->is_real && type->element == ELEMENT_EXACT)) ||
           error_set(scanner->error, "%.17g does not fit %s", number_value(*value), type->name);
}

static bool read_content(struct arena *arena, struct scanner *scanner,
                         struct call_argument *argument) {
    if (scanner_take(scanner, "\"")) {
        argument->file = arena_copy(arena, scanner->at, strcspn(scanner->at, "\""));
        scanner->at += strlen(argument->file);
        return scanner_expect(scanner, "\"");
    }
    argument->random = scanner_take(scanner, "random");
    if (!argument->random) return read_element(scanner, argument->buffer, &argument->value);
    return scanner_expect(scanner, "(") &&
           read_element(scanner, argument->buffer, &argument->value) &&
           scanner_expect(scanner, ",") && expression_read(scanner, &argument->high) &&
           scanner_expect(scanner, ")");
}

static bool check_range(const struct call_argument *argument, struct error *error) {
    bool whole = argument->buffer->element == ELEMENT_EXACT;
    struct number last = argument->high;
    bool ordered = number_value(last) > number_value(argument->value);
    if (ordered && whole) last.whole--;
    return (ordered && !(whole && last.is_real) && number_fits(last, argument->buffer)) ||
           error_set(error, "random(%g, %g) is not a range of %s", number_value(argument->value),
                     number_value(argument->high), argument->buffer->name);
}

static bool read_argument(struct arena *arena, struct scanner *scanner,
                          struct call_argument *argument) {
    scanner_peek(scanner);
    const char *start = scanner->at;
    const struct number_type *type = number_type_at(start);
    *argument = (struct call_argument){0};
    if (type) scanner->at += strlen(type->name);
    if (!type || !scanner_take(scanner, "[")) {
        scanner->at = start;
        return expression_read(scanner, &argument->value);
    }
    argument->buffer = type;
    if ((scanner_peek(scanner) != ']' &&
         !read_size(scanner, "a buffer's length", 1, most_buffer_bytes / type->size,
                    &argument->count)) ||
        !scanner_expect(scanner, "]"))
        return false;
    argument->random = !scanner_take(scanner, "=");
    argument->high = number_whole(type->element == ELEMENT_EXACT ? RANDOM_INTEGERS : 1);
    if (!argument->random && !read_content(arena, scanner, argument)) return false;
    if (!argument->count && !argument->file)
        return error_set(scanner->error, "%s[] needs a length or a file", type->name);
    return !argument->random || check_range(argument, scanner->error);
}

static bool read_arguments(struct arena *arena, struct scanner *scanner, struct kernel_call *call) {
    if (!scanner_expect(scanner, "(")) return false;
    if (scanner_take(scanner, ")")) return true;
    do {
        struct call_argument argument;
        if (call->arguments.count == MOST_RECAST_ARGUMENTS)
            return error_set(scanner->error, "it has more arguments than the limit of %d",
                             MOST_RECAST_ARGUMENTS);
        if (!read_argument(arena, scanner, &argument)) return false;
        VEC_PUSH(arena, &call->arguments, argument);
    } while (scanner_take(scanner, ","));
    return scanner_expect(scanner, ")");
}

bool call_parse(struct arena *arena, const char *text, const struct macros *macros,
                struct kernel_call *call, struct error *error) {
    const char *open = strstr(text, "<<<");
    *call = (struct kernel_call){
        .kernel = text_trim(arena, arena_copy(arena, text, open ? (size_t)(open - text) : 0))};
    if (!open || !*call->kernel)
        return error_set(error, "expected KERNEL<<<GRID, BLOCK>>>(ARGUMENTS)");
    struct scanner scanner = {.at = open + strlen("<<<"), .macros = macros, .error = error};
    uint64_t shared = 0;
    if (!read_extent(&scanner, "the grid's size", call->dimensions.grid) ||
        !scanner_expect(&scanner, ",") ||
        !read_extent(&scanner, "the block's size", call->dimensions.block) ||
        (scanner_take(&scanner, ",") &&
         !read_size(&scanner, "the shared memory", 0, INT32_MAX, &shared)) ||
        !scanner_expect(&scanner, ">>>") || !read_arguments(arena, &scanner, call))
        return false;
    call->shared_bytes = (uint32_t)shared;
    scanner_take(&scanner, ";");
    return !scanner_peek(&scanner) || scanner_fail(&scanner, "nothing more");
}

static void add_extent(struct strbuf *text, const uint32_t extent[3]) {
    if (extent[2] > 1)
        strbuf_printf(text, "dim3(%u, %u, %u)", extent[0], extent[1], extent[2]);
    else if (extent[1] > 1)
        strbuf_printf(text, "dim3(%u, %u)", extent[0], extent[1]);
    else
        strbuf_printf(text, "%u", extent[0]);
}

const char *call_format_head(struct arena *arena, const struct kernel_call *call) {
    struct strbuf text = strbuf_new(arena);
    strbuf_printf(&text, "%s%s<<<", call->kernel, text_ends_with(call->kernel, "<") ? " " : "");
    add_extent(&text, call->dimensions.grid);
    strbuf_add(&text, ", ");
    add_extent(&text, call->dimensions.block);
    if (call->shared_bytes) strbuf_printf(&text, ", %u", call->shared_bytes);
    strbuf_add(&text, ">>>");
    return text.text;
}

// The least integer has no literal.
static const char *format_number(struct arena *arena, struct number number) {
    const char *digits = number.is_real ? arena_printf(arena, "%.17e", number.real)
                         : number.whole == INT64_MIN
                             ? arena_printf(arena, "%" PRId64 " - 1", number.whole + 1)
                             : arena_printf(arena, "%" PRId64, number.whole);
    return number.type ? arena_printf(arena, "%s(%s)", number.type->name, digits) : digits;
}

static const char *format_argument(struct arena *arena, const struct call_argument *argument) {
    const char *content = format_number(arena, argument->value);
    if (!argument->buffer) return content;
    if (argument->random)
        content =
            arena_printf(arena, "random(%s, %s)", content, format_number(arena, argument->high));
    if (argument->file) content = arena_printf(arena, "\"%s\"", argument->file);
    return arena_printf(arena, "%s[%.0" PRIu64 "] = %s", argument->buffer->name, argument->count,
                        content);
}

const char *call_format(struct arena *arena, const struct kernel_call *call) {
    struct strvec arguments = {0};
    VEC_EACH (argument, &call->arguments)
        strvec_push(arena, &arguments, format_argument(arena, argument));
    return arena_printf(arena, "%s(%s)", call_format_head(arena, call),
                        strvec_join(arena, &arguments, ", "));
}

bool call_find_kernel(struct arena *arena, const char *name, const struct strvec *symbols,
                      size_t *index, struct error *error) {
    struct strvec titles = {0};
    size_t matches = 0;
    const char *wanted = text_replace(arena, name, " ", "");
    for (size_t i = 0; i < symbols->count; i++) {
        strvec_push(arena, &titles, demangle_brief(arena, symbols->items[i]));
        const char *rest = text_after(text_replace(arena, titles.items[i], " ", ""), wanted);
        if (!text_equal(symbols->items[i], name) && (!rest || (*rest && *rest != '<'))) continue;
        *index = i;
        matches++;
    }
    if (matches == 1) return true;
    if (!matches && !titles.count) {
        error_format(error, "there is no kernel in the file");
        return error_hint(error, "a template must be instantiated");
    }
    error_format(error, "%s is named %s", matches ? "more than one kernel" : "no kernel", name);
    return error_hint(error, "give one of these, or its mangled name: %s",
                      strvec_join(arena, &titles, "; "));
}
