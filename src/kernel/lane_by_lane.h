/* For vectors of 16 bytes, which have no masks. */

INLINE vec load_part(const real *from, size_t count) {
    (void)count;
    return BY_TYPE(((vec){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0}),
                   (vec){from[0]});
}

INLINE void store_part(real *to, vec v, size_t count) {
    UNROLLED for (size_t lane = 0; lane + 1 < LANES; lane++) {
        if (lane < count)
            to[lane] = v[lane];
    }
}

INLINE vec zip(vec a, vec b, bool high) {
    size_t first = high ? LANES / 2 : 0;
    return BY_TYPE(((vec){a[first], b[first], a[first + 1], b[first + 1]}),
                   ((vec){a[first], b[first]}));
}
