/* What the C tests share. */
#ifndef MLP_TEST_SUPPORT_H
#define MLP_TEST_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* cmocka's assert_float_equal passes NaN and compares at float precision. */
#define assert_near(got, want, tolerance)                                                          \
    do {                                                                                           \
        long double got_ = (got), want_ = (want);                                                  \
        if (!(fabsl(got_ - want_) <= (tolerance)))                                                 \
            fail_msg("%s is %.17Lg, should be %.17Lg", #got, got_, want_);                         \
    } while (0)

/* For calls that take `&error`. */
#define assert_succeeds(call)                                                                      \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s: %s", #call, error.message);                                              \
    } while (0)

#define TEST(name) static void name(void **state __attribute__((unused)))

#define ISA_NAMES                                                                                  \
    { "portable", "avx2", "avx512", "neon" }

#endif
