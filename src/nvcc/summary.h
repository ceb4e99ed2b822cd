// What a command line asks of nvcc: its phase, its sources and the families that it sets.
#pragma once

#include "nvcc/args.h"

struct nvcc_summary {
    enum phase phase;
    unsigned families;
    bool debug;       // -G, or -g with no -O, also inside -Xcompiler
    bool relocatable; // -rdc=true or -dc
    bool lto;         // -dlto, or code=lto_NN
    bool verbose, dry_run;
    bool lists_dependencies; // -M, -MM, -MD or -MMD
};

struct nvcc_summary nvcc_summarise(struct arena *arena, const struct nvcc_args *args);

// The families that one argument sets, looking inside -Xcompiler and -Xptxas.
unsigned nvcc_arg_families(struct arena *arena, const struct nvcc_arg *arg);
// Such as "host optimisation", for the first family of a set.
const char *family_name(unsigned families);
// The words that -Xcompiler or the like hands to its tool.
struct strvec nvcc_arg_forwarded(struct arena *arena, const struct nvcc_arg *arg);

enum language { LANGUAGE_NONE, LANGUAGE_HOST, LANGUAGE_CUDA };

// What an input is compiled as. `forced` is the value of -x, or NULL.
enum language nvcc_input_language(const char *input, const char *forced);
