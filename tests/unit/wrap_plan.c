// What the tuner reads from a plan. The wrapper's own behaviour is tested through the program.
#include "base/file.h"
#include "base/path.h"
#include "scratch.h"
#include "wrap/plan.h"

#include <stdlib.h>
#include <unistd.h>

static struct plan resolve(const char *settings, const char *line) {
    enter_scratch();
    write_text(".nvcctune", settings);
    struct strvec words = {0};
    strvec_split(&test_arena, &words, line, " ");
    strvec_push(&test_arena, &words, "--tuned-profile=h100");
    struct plan plan;
    assert_ok(plan_resolve(&test_arena, &words, &plan, &test_error));
    return plan;
}

TEST(defaults_leave_the_tuned_families_open) {
    assert_int_equal(resolve("", "-c k.cu").fixed, FAMILY_HOST_CPU);
    assert_int_equal(resolve("host = native", "-c k.cu").fixed, 0);
}

TEST(the_user_and_settings_fix_families) {
    struct plan plan = resolve("precision = ieee\nhost = none\nflags = -Xptxas=-dlcm=cg",
                               "-c k.cu -maxrregcount 32");
    assert_int_equal(plan.fixed, FAMILY_PRECISION | FAMILY_HOST_OPTIMISATION | FAMILY_HOST_CPU |
                                     FAMILY_CACHE_POLICY | FAMILY_REGISTERS);
}

TEST(the_tune_section_keeps_its_order_and_origins) {
    struct plan plan = resolve("[Tune]\nApp = ./a 1 ; why\napp = './b; ./c'\nNo_Save: on\n", "");
    struct strbuf shown = strbuf_new(&test_arena);
    VEC_EACH (setting, &plan.settings.tune) {
        strbuf_printf(&shown, "%s=%s@%s|", setting->key, setting->value,
                      path_name(setting->origin));
        assert_string_equal(setting->directory, path_resolve(&test_arena, "."));
    }
    assert_string_equal(shown.text,
                        "app=./a 1@.nvcctune:2|app=./b; ./c@.nvcctune:3|no-save=on@.nvcctune:4|");
}

TEST(a_profile_inherits_its_hardware) {
    struct profile profile = resolve("", "k.cu").profile;
    assert_int_equal(profile.hardware.registers_per_sm, 65536);
    assert_int_equal(profile.hardware.shared_per_sm, 228 * 1024);
    assert_string_equal(strvec_join(&test_arena, &profile.lineage, " "), "h100 hopper generic");
}

RUN_TESTS(cmocka_unit_test(defaults_leave_the_tuned_families_open),
          cmocka_unit_test(the_user_and_settings_fix_families),
          cmocka_unit_test(the_tune_section_keeps_its_order_and_origins),
          cmocka_unit_test(a_profile_inherits_its_hardware))
