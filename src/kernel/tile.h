/* The heart of the product. A tile of sums stays in registers while one operand is broadcast and
 * the other is loaded as vectors. Each sum takes its terms in order, whatever the tile's shape, and
 * then the bias. */
#ifndef MLP_TILE_H
#define MLP_TILE_H

#include "kernels.h"
#include "vector.h"

enum {
    TILE_ROWS = 6,
    TILE_COLS = TILE_VECTORS * LANES,
    /* A tile needs eight sums under way to keep the processor busy, so a narrow one is taller and a
     * single row is longer. */
    NARROW_TILE_ROWS = 8,
    ROW_VECTORS = 4 * TILE_VECTORS,
    ROW_COLS = ROW_VECTORS * LANES,
};

/* Some rows of a product, on columns that one tile spans. */
typedef struct {
    size_t cols, depth;
    const real *left;
    size_t left_row_step, left_col_step;
    const real *right; /* readable in whole vectors */
    size_t right_row_step;
    const real *earlier; /* sums to go on from, or NULL */
    size_t earlier_row_step;
    const real *bias; /* or NULL */
    real *out;
    size_t out_row_step;
} strip;

/* The functions on a tile get its rows and vectors as constants, so `sums` becomes registers. */
typedef struct {
    size_t first_row;
    const real *left, *right; /* at the next term */
    vec sums[NARROW_TILE_ROWS][ROW_VECTORS];
} tile;

INLINE size_t tile_height(size_t vectors) {
    return 2 * vectors <= TILE_VECTORS ? NARROW_TILE_ROWS : TILE_ROWS;
}

INLINE size_t lanes_of(const strip *s, size_t vectors, size_t v) {
    return v + 1 < vectors ? LANES : s->cols - v * LANES;
}

INLINE void start_tile(tile *t, const strip *s, size_t first_row, size_t rows, size_t vectors) {
    t->first_row = first_row;
    t->left = s->left + first_row * s->left_row_step;
    t->right = s->right;
    UNROLLED for (size_t i = 0; i < rows; i++) {
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            size_t at = (first_row + i) * s->earlier_row_step + v * LANES;
            t->sums[i][v] =
                s->earlier ? load_some(s->earlier + at, lanes_of(s, vectors, v)) : splat(0);
        }
    }
}

/* `copy` is NULL, or gets the row of `right` that this term uses. */
INLINE void add_term(tile *t, const strip *s, size_t rows, size_t vectors, real *copy) {
    vec right[ROW_VECTORS];
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        right[v] = load(t->right + v * LANES);
        if (copy)
            store(copy + v * LANES, right[v]);
    }
    UNROLLED for (size_t i = 0; i < rows; i++) {
        vec factor = spread(t->left[i * s->left_row_step]);
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            t->sums[i][v] = fused(factor, right[v], t->sums[i][v]);
        }
    }
    t->left += s->left_col_step;
    t->right += s->right_row_step;
}

INLINE vec finish_tile(const tile *t, const strip *s, size_t rows, size_t vectors, vec probe) {
    UNROLLED for (size_t i = 0; i < rows; i++) {
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            size_t lanes = lanes_of(s, vectors, v);
            vec sum =
                s->bias ? t->sums[i][v] + load_some(s->bias + v * LANES, lanes) : t->sums[i][v];
            store_some(s->out + (t->first_row + i) * s->out_row_step + v * LANES, sum, lanes);
            probe = probe_with(probe, sum);
        }
    }
    return probe;
}

INLINE vec multiply_tile(const strip *s, size_t first_row, size_t rows, size_t vectors, vec probe) {
    tile t;
    start_tile(&t, s, first_row, rows, vectors);
    for (size_t k = s->depth; k > 0; k--)
        add_term(&t, s, rows, vectors, NULL);
    return finish_tile(&t, s, rows, vectors, probe);
}

INLINE vec multiply_rows(strip s, size_t rows, size_t vectors, vec probe) {
    const size_t tallest = tile_height(vectors);
    size_t row = 0;
    for (; rows - row >= tallest; row += tallest)
        probe = multiply_tile(&s, row, tallest, vectors, probe);
    for (; rows - row >= 4; row += 4)
        probe = multiply_tile(&s, row, 4, vectors, probe);
    for (; rows - row >= 2; row += 2)
        probe = multiply_tile(&s, row, 2, vectors, probe);
    return row < rows ? multiply_tile(&s, row, 1, vectors, probe) : probe;
}

/* For up to TILE_COLS columns. Returns the probe. */
NOT_INLINE vec multiply_strip(const strip *s, size_t rows, vec probe) {
    if (TILE_VECTORS >= 4 && s->cols > 3 * LANES)
        return multiply_rows(*s, rows, 4, probe);
    if (TILE_VECTORS >= 3 && s->cols > 2 * LANES)
        return multiply_rows(*s, rows, 3, probe);
    if (TILE_VECTORS >= 2 && s->cols > LANES)
        return multiply_rows(*s, rows, 2, probe);
    return multiply_rows(*s, rows, 1, probe);
}

/* The first whole tile of a strip, which leaves a dense copy of `right` for the others. Its rows
 * lie too far apart for the processor to guess the next. */
NOT_INLINE vec multiply_and_copy(const strip *given, real *copy, vec probe) {
    enum { AHEAD = 24 };
    strip s = *given;
    s.cols = TILE_COLS;
    tile t;
    start_tile(&t, &s, 0, TILE_ROWS, TILE_VECTORS);
    for (size_t k = 0; k < s.depth; k++) {
        UNROLLED for (size_t j = 0; j < TILE_COLS; j += LINE) {
            fetch(t.right, AHEAD * s.right_row_step + j);
        }
        add_term(&t, &s, TILE_ROWS, TILE_VECTORS, copy + k * TILE_COLS);
    }
    return finish_tile(&t, &s, TILE_ROWS, TILE_VECTORS, probe);
}

/* For one row of ROW_VECTORS whole vectors, or half as many. */
NOT_INLINE vec multiply_long_row(const strip *s, vec probe) {
    const strip own = *s;
    return s->cols == ROW_COLS ? multiply_tile(&own, 0, 1, ROW_VECTORS, probe)
                               : multiply_tile(&own, 0, 1, ROW_VECTORS / 2, probe);
}

#endif
