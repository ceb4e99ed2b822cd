#include "nvcc/stages.h"
#include "unit.h"

#include <stdlib.h>

static const char listing[] = "#$ TOP=/cuda/bin/..\n"
                              "nvcc warning : something is deprecated\n"
                              "#$ gcc -E -x c++ \"a b.cu\" -o \"/t/a b.cpp1.ii\" \n"
                              "#$ -- Filter Dependencies -- > a b.d\n"
                              "#$ \"$CICC_PATH/cicc\" --orig_src_path_name \"/a b.cu\" -arch "
                              "compute_90a \"/t/a b.cpp1.ii\" -o \"/t/a b.ptx\"\n"
                              "#$ ptxas -arch=sm_90a -m64 \"/t/a b.ptx\"  -o \"/t/a b.cubin\" \n"
                              "#$ ptxas -arch=sm_90 -m64 \"given.ptx\" -o \"/t/given.cubin\" \n"
                              "#$ rm /t/a b.fatbin\n";

TEST(each_kind_of_line_is_read) {
    static const enum stage_kind kinds[] = {STAGE_PREPROCESS, STAGE_DEPENDENCIES, STAGE_CICC,
                                            STAGE_PTXAS,      STAGE_OTHER,        STAGE_REMOVE};
    struct stages stages;
    assert_ok(stages_parse(&test_arena, listing, &stages, &test_error));
    assert_int_equal(stages.list.count, COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_int_equal(stages.list.items[i].kind, kinds[i]);
    assert_string_equal(stages.setting.environment.items[0], "TOP=/cuda/bin/..");
    assert_string_equal(stages.warnings, "nvcc warning : something is deprecated\n");
    const struct stage *ptxas = stages_find_ptxas(&test_arena, &stages, "/a b.cu", "sm_90");
    assert_string_equal(ptxas->producer->input, "/t/a b.cpp1.ii");
    assert_null(stages_find_ptxas(&test_arena, &stages, "/a b.cu", "sm_9"));
}

TEST(a_damaged_listing_never_gives_a_ptxas_stage_without_its_source) {
    unsigned short seed[3] = {3};
    size_t found = 0;
    for (int round = 0; round < 3000; round++) {
        struct stages stages;
        char *damaged = arena_strdup(&test_arena, listing);
        for (int edit = 0; edit < 2; edit++)
            damaged[(size_t)nrand48(seed) % strlen(listing)] = "\" \n=#"[nrand48(seed) % 5];
        if (!stages_parse(&test_arena, damaged, &stages, &test_error)) continue;
        VEC_EACH (stage, &stages.list) {
            if (stage->kind != STAGE_PTXAS) continue;
            assert_true(stage->source && stage->arch && stage->output && stage->producer < stage &&
                        stage->producer->input);
            found++;
        }
    }
    assert_in_range(found, 500, 2900);
}

RUN_TESTS(cmocka_unit_test(each_kind_of_line_is_read),
          cmocka_unit_test(a_damaged_listing_never_gives_a_ptxas_stage_without_its_source))
