/* The matrix product. A tile of sums stays in registers while one operand is broadcast and the
 * other is loaded as vectors. Each sum takes its terms in order, whatever the tile's shape, and
 * then the bias. */
#ifndef MLP_PRODUCT_H
#define MLP_PRODUCT_H

#include "alloc.h"
#include "kernels.h"
#include "vector.h"

enum { TILE_ROWS = 6, PANEL_COLS = TILE_VECTORS * LANES, PANEL_DEPTH = 256 };

/* The part of a product that one PANEL_DEPTH × PANEL_COLS piece of `right` contributes. */
typedef struct {
    size_t cols, depth;
    const real *left;
    size_t left_row_step, left_col_step;
    const real *right; /* readable in whole vectors */
    size_t right_row_step;
    const real *bias; /* only in the last panel of a sum */
    bool resumes;     /* `out` holds the sums of earlier panels */
    real *out;
    size_t out_row_step;
} panel;

#define UNROLLED _Pragma("GCC unroll 8")

/* `rows` and `vectors` are constants at each call, so `sums` becomes registers. */
INLINE vec multiply_tile(const panel *p, size_t first_row, size_t rows, size_t vectors, vec probe) {
    real *out = p->out + first_row * p->out_row_step;
    const size_t in_last = p->cols - (vectors - 1) * LANES;
    vec sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (size_t i = 0; i < rows; i++) {
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            const real *from = out + i * p->out_row_step + v * LANES;
            sums[i][v] = p->resumes ? load_some(from, v + 1 < vectors ? LANES : in_last) : splat(0);
        }
    }
    const real *left = p->left + first_row * p->left_row_step;
    for (size_t k = 0; k < p->depth; k++) {
        vec right[TILE_VECTORS];
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            right[v] = load(p->right + k * p->right_row_step + v * LANES);
        }
        UNROLLED for (size_t i = 0; i < rows; i++) {
            vec factor = left[i * p->left_row_step + k * p->left_col_step] - (vec){0};
            UNROLLED for (size_t v = 0; v < vectors; v++) {
                sums[i][v] = fused(factor, right[v], sums[i][v]);
            }
        }
    }
    UNROLLED for (size_t i = 0; i < rows; i++) {
        UNROLLED for (size_t v = 0; v < vectors; v++) {
            size_t lanes = v + 1 < vectors ? LANES : in_last;
            vec sum = p->bias ? sums[i][v] + load_some(p->bias + v * LANES, lanes) : sums[i][v];
            store_some(out + i * p->out_row_step + v * LANES, sum, lanes);
            probe = probe_with(probe, sum);
        }
    }
    return probe;
}

INLINE vec multiply_rows(panel p, size_t rows, size_t vectors, vec probe) {
    size_t row = 0;
    for (; rows - row >= TILE_ROWS; row += TILE_ROWS)
        probe = multiply_tile(&p, row, TILE_ROWS, vectors, probe);
    for (; rows - row >= 2; row += 2)
        probe = multiply_tile(&p, row, 2, vectors, probe);
    return row < rows ? multiply_tile(&p, row, 1, vectors, probe) : probe;
}

static vec multiply_panel(const panel *p, size_t rows, vec probe) {
    if (TILE_VECTORS >= 4 && p->cols > 3 * LANES)
        return multiply_rows(*p, rows, 4, probe);
    if (TILE_VECTORS >= 3 && p->cols > 2 * LANES)
        return multiply_rows(*p, rows, 3, probe);
    if (TILE_VECTORS >= 2 && p->cols > LANES)
        return multiply_rows(*p, rows, 2, probe);
    return multiply_rows(*p, rows, 1, probe);
}

/* Copies the panel's piece of `right` into whole, adjacent, zero-padded vectors. */
static void pack(panel *p, size_t col_step, real *packed) {
    size_t width = mlp_round_up(p->cols, LANES);
    if (col_step == 1) {
        for (size_t k = 0; k < p->depth; k++)
            for (size_t j = 0; j < width; j += LANES)
                store(packed + k * width + j,
                      load_some(p->right + k * p->right_row_step + j, p->cols - j));
    } else {
        for (size_t k = 0; k < p->depth; k++) {
            store(packed + (k + 1) * width - LANES, splat(0));
            for (size_t j = 0; j < p->cols; j++)
                packed[k * width + j] = p->right[k * p->right_row_step + j * col_step];
        }
    }
    p->right = packed;
    p->right_row_step = width;
}

static bool product(const mlp_product *job) {
    _Alignas(vec) real packed[PANEL_DEPTH * PANEL_COLS];
    const mlp_operand left = job->left, right = job->right;
    vec probe = splat(0);
    for (size_t j = 0; j < job->cols; j += PANEL_COLS) {
        for (size_t k = 0; k < job->depth; k += PANEL_DEPTH) {
            bool is_last = job->depth - k <= PANEL_DEPTH;
            panel p = {
                .cols = mlp_min(job->cols - j, PANEL_COLS),
                .depth = mlp_min(job->depth - k, PANEL_DEPTH),
                .left = (const real *)left.at + k * left.col_step,
                .left_row_step = left.row_step,
                .left_col_step = left.col_step,
                .right = (const real *)right.at + k * right.row_step + j * right.col_step,
                .right_row_step = right.row_step,
                .bias = is_last && job->bias ? (const real *)job->bias + j : NULL,
                .resumes = k > 0,
                .out = (real *)job->out + j,
                .out_row_step = job->out_row_step,
            };
            /* A copy also pays when several tiles will read it. */
            if (right.col_step != 1 || p.cols % LANES != 0 || job->rows > TILE_ROWS)
                pack(&p, right.col_step, packed);
            probe = multiply_panel(&p, job->rows, probe);
        }
    }
    return probe_is_clean(probe);
}

#endif
