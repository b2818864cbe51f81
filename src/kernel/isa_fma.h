/* Included by vector.h, for tiny.c alone: four lanes on AVX2 and AVX-512 processors. */
#include "lane_by_lane.h"

#include <immintrin.h>

INLINE vec fused(vec a, vec b, vec c) {
    return BY_TYPE(_mm_fmadd_ps, _mm256_fmadd_pd)(a, b, c);
}

INLINE vec square_root(vec x) {
    return BY_TYPE(_mm_sqrt_ps, _mm256_sqrt_pd)(x);
}
