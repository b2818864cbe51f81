"""Prints the NORMAL_TAIL coefficients of src/kernel/vector_math.h. Needs mpmath.

For x >= 0 the normal distribution's upper tail is exp(-x*x/2) * u * P(2u - 1), with
u = 4 / (4 + x). P is smooth, so interpolating it at Chebyshev points is close to the best fit.
"""

import mpmath as mp

mp.mp.dps = 60
LARGEST_X = 40


def smooth_part(t):
    u = (t + 1) / 2
    x = 4 / u - 4
    return mp.erfc(x / mp.sqrt(2)) / 2 * mp.exp(x * x / 2) / u


for name, terms, digits in (("float32", 11, 9), ("float64", 24, 17)):
    lowest_t = mp.mpf(8) / (4 + LARGEST_X) - 1
    coefficients, error = mp.chebyfit(smooth_part, [lowest_t, 1], terms, error=True)
    print(f"{name}, highest power first, error {mp.nstr(error, 2)}:")
    print(", ".join(f"{float(c):.{digits}g}" for c in coefficients))
