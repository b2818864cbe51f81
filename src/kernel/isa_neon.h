/* Included by vector.h. 32 registers: 24 sums, 4 operands and a broadcast. */
#include "lane_by_lane.h"

#include <arm_neon.h>

enum { TILE_VECTORS = 4 };

INLINE vec fused(vec a, vec b, vec c) {
    return BY_TYPE(vfmaq_f32, vfmaq_f64)(c, a, b);
}

INLINE vec square_root(vec x) {
    return BY_TYPE(vsqrtq_f32, vsqrtq_f64)(x);
}
