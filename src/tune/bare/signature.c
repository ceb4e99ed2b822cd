#include "tune/bare/signature.h"

#include "code/demangle.h"

struct parameter {
    unsigned size;
    bool is_pointer, is_aggregate;
    bool is_real, is_whole;            // neither, where PTX says only how many bits it has
    const struct number_type *pointee; // NULL if that is not known
};

static const struct number_type *type_of_element(enum element_type element) {
    if (element == ELEMENT_BF16) return number_type_at("__nv_bfloat16");
    return element_size(element) ? number_type_of('f', element_size(element)) : NULL;
}

// An extern "C" name says nothing of its types, which leaves the PTX and how it uses them.
static struct parameter parameter_of(struct arena *arena, const struct kernel *kernel,
                                     size_t index) {
    struct strvec declarations = {0};
    struct strvec types = demangle_parameters(arena, kernel->name);
    strvec_split(arena, &declarations, span_copy(arena, kernel->item->parameters), ",");
    const char *declaration = index < declarations.count ? declarations.items[index] : "";
    const char *written =
        types.count == kernel->usage.arguments.list.count ? types.items[index] : "";
    const struct number_type *type = number_type_at(written);
    struct parameter parameter = {.size = kernel->usage.arguments.list.items[index].size,
                                  .is_pointer = strchr(written, '*') || strstr(declaration, ".ptr"),
                                  .is_aggregate = strchr(declaration, '[') != NULL,
                                  .is_real = type ? type->element != ELEMENT_EXACT
                                                  : strstr(declaration, " .f") != NULL,
                                  .pointee = type};
    parameter.is_whole = !parameter.is_real && (type || !strstr(declaration, " .b"));
    VEC_EACH (used, &kernel->usage.fields) {
        if (used->field.argument != index || !used->is_pointer) continue;
        parameter.is_pointer = true;
        if (!parameter.pointee) parameter.pointee = type_of_element(used->pointee);
    }
    return parameter;
}

// What is wrong with the argument, or NULL.
static const char *match(struct parameter parameter, struct call_argument *argument) {
    if (parameter.is_aggregate) return "a structure, which --launch cannot pass";
    if (argument->buffer)
        return parameter.size == sizeof(void *) && (parameter.is_pointer || !parameter.is_real)
                   ? NULL
                   : "a number, not a buffer";
    if (parameter.is_pointer && number_value(argument->value) != 0)
        return "a pointer, and needs a buffer such as float[1024], or 0";
    bool real = !parameter.is_pointer &&
                (parameter.is_real || (!parameter.is_whole && argument->value.is_real));
    argument->value.type = number_type_of(real ? 'f' : 'i', parameter.size);
    return argument->value.type ? NULL : "of a type that --launch cannot pass";
}

bool signature_match(struct arena *arena, const struct kernel *kernel, struct kernel_call *call,
                     struct error *error) {
    size_t count = kernel->usage.arguments.list.count;
    const char *fault = NULL;
    if (count != call->arguments.count)
        fault = arena_printf(arena, "%s takes %zu arguments, not %zu", call->kernel, count,
                             call->arguments.count);
    for (size_t i = 0; !fault && i < count; i++) {
        fault = match(parameter_of(arena, kernel, i), &call->arguments.items[i]);
        if (fault)
            fault = arena_printf(arena, "argument %zu of %s is %s", i + 1, call->kernel, fault);
    }
    if (!fault) return true;
    error_format(error, "%s", fault);
    return error_hint(error, "start from %s", signature_suggest(arena, kernel));
}

// Sizes of 1024 leave room in the buffers whether the kernel takes them as a length or as a side.
const char *signature_suggest(struct arena *arena, const struct kernel *kernel) {
    struct strvec arguments = {0};
    for (size_t i = 0; i < kernel->usage.arguments.list.count; i++) {
        struct parameter parameter = parameter_of(arena, kernel, i);
        const char *text = parameter.size < sizeof(short) ? "1" : "1024";
        if (parameter.is_real) text = "1.0";
        if (parameter.is_pointer)
            text = arena_printf(arena, "%s[1024*1024]",
                                parameter.pointee ? parameter.pointee->name : "float");
        strvec_push(arena, &arguments, parameter.is_aggregate ? "STRUCTURE" : text);
    }
    return arena_printf(arena, "%s<<<4, 256>>>(%s)", kernel_title(arena, kernel),
                        strvec_join(arena, &arguments, ", "));
}
