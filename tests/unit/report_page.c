#include "unit.h"

#include "report/html.h"
#include "report/knob_effects.h"
#include "report/tune_page.h"

static struct candidate_result *add(struct kernel_result *kernel, const char *settings,
                                    double speedup, double spread) {
    VEC_PUSH(&test_arena, &kernel->candidates,
             (struct candidate_result){.settings = settings,
                                       .outcome = OUTCOME_ALLOWED,
                                       .speedup = {speedup, speedup - spread, speedup + spread}});
    return &kernel->candidates.items[kernel->candidates.count - 1];
}

TEST(only_the_format_is_markup) {
    struct strbuf page = strbuf_new(&test_arena);
    html(&page, "<p title='%s'>%u %zu %.1f%% %g</p>", "<&'\">%s\033", 1U, (size_t)2, 3.0, 1e-5);
    assert_string_equal(page.text, "<p title='&#60;&#38;&#39;&#34;&#62;%s?'>1 2 3.0% 1e-05</p>");
}

TEST(a_knob_is_judged_by_pairs_that_differ_in_it_alone) {
    struct kernel_result kernel = {0};
    add(&kernel, "baseline", 1, 0.01);
    add(&kernel, "a=on (2 shapes)", 2, 0.01);
    add(&kernel, "a=on b=1", 2, 0.01);
    add(&kernel, "c=8", 0.8, 0.01);
    add(&kernel, "noisy=on", 1.2, 0.5);
    add(&kernel, "wrong=on", 9, 0.01)->difference.deviation = DEVIATION_WRONG;
    struct knob_effects effects = knob_effects(&test_arena, &kernel);
    struct strbuf text = strbuf_new(&test_arena);
    VEC_EACH (effect, &effects)
        strbuf_printf(&text, "%s:%s>%s=%.2f ", effect->knob, effect->best ? effect->best : "",
                      effect->worst ? effect->worst : "", effect->ratio);
    assert_string_equal(text.text, "a:on>=2.00 c:>8=1.25 b:>=1.00 noisy:>=1.00 ");
}

TEST(unbounded_and_missing_figures_still_make_a_page) {
    struct kernel_result kernel = {.title = "k<script>", .file = "<k>.cu", .method = "replay"};
    add(&kernel, "baseline", 1, INFINITY);
    add(&kernel, "ftz=true", 1, 0)->difference =
        (struct difference){DEVIATION_TOO_LARGE, INFINITY, 1};
    *add(&kernel, "", 0, 0) = (struct candidate_result){
        .settings = "x=<y>", .outcome = OUTCOME_FAILED, .reason = "it <hung>"};
    struct tune_result result = {.command = "c", .gpu = "<gpu>", .toolkit = "13"};
    VEC_PUSH(&test_arena, &result.kernels, kernel);
    const char *page = tune_page(&test_arena, &result, NULL).text;
    assert_contains(page, "<h1>No gain");
    assert_contains(page, "too few runs");
    assert_contains(page, "tolerance: identical bits");
    assert_contains(page, "it &#60;hung&#62;");
    static const char *const absent[] = {"<script", "<k>", "<y>", "<gpu>", "nan%", "inf%"};
    for (size_t i = 0; i < COUNT_OF(absent); i++) assert_null(strstr(page, absent[i]));
}

RUN_TESTS(cmocka_unit_test(only_the_format_is_markup),
          cmocka_unit_test(a_knob_is_judged_by_pairs_that_differ_in_it_alone),
          cmocka_unit_test(unbounded_and_missing_figures_still_make_a_page))
