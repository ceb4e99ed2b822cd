#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "unit.h"

TEST(words_are_quoted_for_the_shell) {
    struct strvec words = {0};
    strvec_push_all(&test_arena, &words, "-DA=1", "", "it's $(here)", NULL);
    assert_string_equal(shell_join(&test_arena, &words), "-DA=1 '' 'it'\\''s $(here)'");
}

TEST(the_nearest_choice_is_found) {
    struct strvec choices = {0};
    strvec_split(&test_arena, &choices, " profile, precision,host", ", ");
    assert_string_equal(text_nearest("Percision", &choices), "precision");
}

TEST(relative_paths_climb_where_needed) {
    assert_string_equal(path_relative(&test_arena, "/a/b", "/a/b/c/d.cu"), "c/d.cu");
    assert_string_equal(path_relative(&test_arena, "/a/b", "/a/bc/d.cu"), "../bc/d.cu");
    assert_string_equal(path_relative(&test_arena, "/a", "/a"), ".");
}

TEST(a_map_keeps_its_entries_as_it_grows) {
    struct map map = {0};
    for (int i = 0; i < 1000; i++) {
        char *key = arena_printf(&test_arena, "%d", i);
        map_put_text(&test_arena, &map, key, key);
    }
    assert_int_equal(map.count, 1000);
    assert_string_equal(map_get_text(&map, "737"), "737");
    assert_null(map_get_text(&map, "1000"));
}

RUN_TESTS(cmocka_unit_test(words_are_quoted_for_the_shell),
          cmocka_unit_test(the_nearest_choice_is_found),
          cmocka_unit_test(relative_paths_climb_where_needed),
          cmocka_unit_test(a_map_keeps_its_entries_as_it_grows))
