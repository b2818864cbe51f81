/* Included by vector.h. 32 registers: 24 sums, 4 operands and a broadcast. */
#include <immintrin.h>

enum { TILE_VECTORS = 4 };

INLINE vec fused(vec a, vec b, vec c) {
    return BY_TYPE(_mm512_fmadd_ps, _mm512_fmadd_pd)(a, b, c);
}

INLINE vec square_root(vec x) {
    return BY_TYPE(_mm512_sqrt_ps, _mm512_sqrt_pd)(x);
}

INLINE BY_TYPE(__mmask16, __mmask8) first_lanes(size_t count) {
    return (BY_TYPE(__mmask16, __mmask8))((1U << count) - 1);
}

INLINE vec load_part(const real *from, size_t count) {
    return BY_TYPE(_mm512_maskz_loadu_ps, _mm512_maskz_loadu_pd)(first_lanes(count), from);
}

INLINE void store_part(real *to, vec v, size_t count) {
    BY_TYPE(_mm512_mask_storeu_ps, _mm512_mask_storeu_pd)(to, first_lanes(count), v);
}
