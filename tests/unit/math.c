/* The elementary functions against the C library's long double ones. CMake builds this once for
 * each type, on the portable vectors; engine_test shows that the others give the same bits. */
#include "activation.h"
#include "rng.h"
#include "support.h"

/* Half of the draws are close to `start`. */
static void assert_within(double ulps, vec (*function)(vec), long double (*right)(long double),
                          double start, double end) {
    mlp_rng rng = {1};
    for (int i = 0; i < 100000; i++) {
        double share = mlp_rng_uniform(&rng);
        real x = (real)(start + (end - start) * (i % 2 ? share : pow(share, 4)));
        long double want = right(x);
        assert_near(function(splat(x))[0], want, ulps * ldexpl(1, ilogbl(want) - FRACTION_BITS));
    }
}

static long double right_erf(long double x) {
    return erfl(x / sqrtl(2));
}

static long double right_cdf(long double x) {
    return erfcl(-x / sqrtl(2)) / 2;
}

static vec own_exp(vec x) {
    return exp_nonpositive(x);
}
static vec own_log(vec x) {
    return log_positive(x);
}
static vec own_tanh(vec x) {
    return hyperbolic_tangent(x);
}
static vec own_cdf(vec x) {
    return normal_cdf(x);
}
static vec own_erf(vec x) {
    return CHOOSE(magnitude(x) <= splat(ERF_SERIES_END), 2 * half_erf(x), 2 * normal_cdf(x) - 1);
}

TEST(exp_log_tanh_and_erf_are_within_two_ulps) {
    assert_within(2, own_exp, expl, 0, BY_TYPE(-87, -708));
    assert_within(2, own_log, logl, 1e-9, 4);
    assert_within(2, own_log, logl, 1.001, 1e30);
    assert_within(2, own_tanh, tanhl, 1e-20, 20);
    assert_within(2, own_erf, right_erf, 1e-20, 8);
    assert_within(2, own_erf, right_erf, -1e-20, -8);
}

TEST(the_lower_normal_tail_keeps_its_digits) {
    assert_within(8, own_cdf, right_cdf, 0, -12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exp_log_tanh_and_erf_are_within_two_ulps),
        cmocka_unit_test(the_lower_normal_tail_keeps_its_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
