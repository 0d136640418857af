// The text scanner agrees with the C library, and knows every line end.
#include "io/text.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse(const char *word, double *value) {
    wt_text text = wt_text_open(word, strlen(word));
    return wt_text_take_number(&text, value);
}

static void numbers_match_strtod(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 30000; i++) {
        char word[128];
        double value = (test_random(&seed) - 0.5) * pow(10, 60 * test_random(&seed) - 30);
        snprintf(word, sizeof word,
                 i % 3 == 0   ? "%.*f"
                 : i % 3 == 1 ? "%+.*E"
                              : "%.*g",
                 i % 23, value);
        assert_true(parse(word, &value));
        assert_near(value, strtod(word, NULL), fabs(value) * 4e-16);
    }
}

static void only_whole_words_are_numbers(void **state) {
    (void)state;
    double value;
    const char *bad[] = {"", "-", ".", "1,5", "1e", "1e+", "1.2.3", "1x", "e5", "--1"};
    for (size_t i = 0; i < 10; i++) assert_false(parse(bad[i], &value));
    assert_true(parse(" .5 x", &value) && value == 0.5);
    assert_true(parse("5.e-001", &value) && value == 0.5);
    assert_true(parse("-1.#IND00", &value) && isnan(value));
    assert_true(parse("1e999", &value) && isinf(value));
}

static void lines_end_in_three_ways(void **state) {
    (void)state;
    const char file[] = "\xEF\xBB\xBFone\r\ntwo\rthree\n\nfive";
    const char *lines[] = {"ONE", "two", "three", "", "five"};
    wt_text whole = wt_text_open(file, sizeof file - 1), rest = whole;
    for (size_t i = 0; i < 5; i++) {
        wt_text line = wt_text_take_line(&rest);
        assert_true(wt_text_is(line, lines[i]));
        assert_int_equal(wt_text_line_number(whole, line.at), i + 1);
    }
    assert_int_equal(wt_text_size(rest), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_match_strtod),
                                       cmocka_unit_test(only_whole_words_are_numbers),
                                       cmocka_unit_test(lines_end_in_three_ways)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
