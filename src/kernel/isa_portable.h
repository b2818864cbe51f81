/* Included by vector.h. The C library's fma and sqrt round correctly on any processor. */
#include "lane_by_lane.h"

#include <math.h>

enum { TILE_VECTORS = 1 };

static inline vec fused(vec a, vec b, vec c) {
    vec result = {0};
    for (size_t lane = 0; lane < LANES; lane++)
        result[lane] = BY_TYPE(fmaf, fma)(a[lane], b[lane], c[lane]);
    return result;
}

static inline vec square_root(vec x) {
    vec result = {0};
    for (size_t lane = 0; lane < LANES; lane++)
        result[lane] = BY_TYPE(sqrtf, sqrt)(x[lane]);
    return result;
}
