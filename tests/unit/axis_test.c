#include "axis.h"
#include "rng.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void assert_labels(mlp_axis axis, const char *want) {
    char got[600] = "";
    for (size_t i = 0; i < axis.tick_count; i++)
        snprintf(got + strlen(got), sizeof got - strlen(got), i ? " %s" : "%s",
                 axis.ticks[i].label);
    assert_string_equal(got, want);
}

TEST(ticks_are_the_ones_a_person_would_choose) {
    assert_labels(mlp_value_axis(0.00126, 0.2405, false, 6), "0.00 0.05 0.10 0.15 0.20 0.25");
    assert_labels(mlp_value_axis(-3, 7, false, 6), "-4 -2 0 2 4 6 8");
    assert_labels(mlp_value_axis(0.00002, 0.24, true, 6), "1e-5 0.0001 0.001 0.01 0.1 1");
    assert_labels(mlp_value_axis(0.03, 0.4, true, 6), "0.02 0.05 0.1 0.2 0.5");
    assert_labels(mlp_value_axis(0.33, 0.9, true, 6), "0.3 0.4 0.5 0.6 0.7 0.8 0.9");
    assert_labels(mlp_value_axis(0, 0, false, 2), "-1 0 1");
    assert_labels(mlp_counting_axis(1, 1001, 6), "0 200 400 600 800 1000");
    assert_labels(mlp_range_axis(-1.13, 1.2, 5), "-1.0 -0.5 0.0 0.5 1.0");
    assert_labels(mlp_value_axis(0, 4e9, false, 2), "0 2e9 4e9");
    assert_labels(mlp_counting_axis(1, 3, 8), "1 2 3");
    assert_labels(mlp_counting_axis(1, 1, 8), "0 1 2");
}

TEST(any_range_is_covered_by_distinct_and_true_labels) {
    mlp_rng rng = {5};
    for (int trial = 0; trial < 20000; trial++) {
        bool log = trial % 2;
        double min = pow(10, (trial % 4 < 2 ? 20 : 400) * (mlp_rng_uniform(&rng) - 0.5));
        double max = min * (1 + pow(10, 30 * mlp_rng_uniform(&rng) - 18));
        min = !log && trial % 3 == 0 ? -min : min;
        mlp_axis axis = mlp_value_axis(min, max, log, 2 + (size_t)trial % 9);
        assert_near(mlp_axis_position(&axis, min), 0.5, 0.5001);
        assert_near(mlp_axis_position(&axis, max), 0.5, 0.5001);
        assert_in_range(axis.tick_count, 2, 13);
        for (size_t i = 0; i < axis.tick_count; i++) {
            const mlp_tick *tick = &axis.ticks[i];
            assert_near(strtod(tick->label, NULL), tick->value, 1e-13 * fabs(tick->value));
            assert_true(i == 0 || strcmp(tick->label, tick[-1].label) != 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_the_ones_a_person_would_choose),
        cmocka_unit_test(any_range_is_covered_by_distinct_and_true_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
