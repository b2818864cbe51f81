/* Partial loads and stores for instruction sets without masks. */

INLINE vec load_part(const real *from, size_t count) {
    vec v = {0};
    for (size_t lane = 0; lane < count; lane++)
        v[lane] = from[lane];
    return v;
}

INLINE void store_part(real *to, vec v, size_t count) {
    for (size_t lane = 0; lane < count; lane++)
        to[lane] = v[lane];
}
