/* The matrix product: the order in which tiles are worked, and the copies that keep their operands
 * in the caches. */
#ifndef MLP_PRODUCT_H
#define MLP_PRODUCT_H

#include "alloc.h"
#include "optimizer.h"
#include "tile.h"

#ifndef PF
#define PF 3
#define PW 1
#endif
enum {
    LINE = MLP_ALIGNMENT / sizeof(real),
    PACKED_NUMBERS = (128 << 10) / sizeof(real), /* of `right`; they stay in the second cache */
    MOST_DEPTH = PACKED_NUMBERS / (4 * LINE),
    BAND_ROWS = 48, /* whole tiles of either height, and whole cache lines */
    CACHED_NUMBERS = (16 << 10) / sizeof(real), /* an operand this small needs no copy */
};

/* The share of a product that some columns and some terms have. */
typedef struct {
    const mlp_product *job;
    size_t col, cols, first_term, depth;
    const real *packed; /* `right` as strips of depth × TILE_COLS, or NULL to read it in place */
} block;

static const real *right_of(const block *b) {
    mlp_operand right = b->job->right;
    return (const real *)right.at + b->first_term * right.row_step + b->col * right.col_step;
}

static size_t packed_width(const block *b) {
    return mlp_min(mlp_round_up(b->cols, LANES), TILE_COLS);
}

static real *packed_at(const block *b, const real *packed, size_t k, size_t j) {
    return (real *)packed + (j - j % TILE_COLS) * b->depth + k * packed_width(b) + j % TILE_COLS;
}

static void pack_rows(block b, real *packed) {
    enum { AHEAD = 16 }; /* rows lie too far apart for the processor to guess the next */
    const size_t row_step = b.job->right.row_step;
    const real *row = right_of(&b);
    for (size_t k = 0; k < b.depth; k++, row += row_step) {
        for (size_t j = 0; j < b.cols; j += LANES) {
            if (j % LINE == 0 && k + AHEAD < b.depth)
                __builtin_prefetch(row + AHEAD * row_step + j);
            store(packed_at(&b, packed, k, j), load_some(row + j, b.cols - j));
        }
    }
}

static void pack_columns(block b, real *packed) {
    const size_t col_step = b.job->right.col_step;
    for (size_t j = 0; j < b.cols; j += LANES) {
        for (size_t k = 0; k < b.depth; k += LANES) {
            vec rows[LANES];
            load_columns(rows, right_of(&b) + j * col_step + k, col_step, b.cols - j, b.depth - k);
            UNROLLED for (size_t i = 0; i < LANES; i++) {
                if (k + i < b.depth)
                    store(packed_at(&b, packed, k + i, j), rows[i]);
            }
        }
    }
}

/* A transposed `left` has each term of a tile in another cache line, and often all in one set. */
static mlp_operand pack_band(mlp_operand left, size_t rows, size_t depth, real *packed) {
    for (size_t k = 0; k < depth; k++)
        for (size_t i = 0; i < rows; i += LANES)
            store(packed + k * BAND_ROWS + i,
                  load_some((const real *)left.at + k * left.col_step + i, rows - i));
    return (mlp_operand){packed, 1, BAND_ROWS};
}

static mlp_operand rows_from(mlp_operand m, size_t row) {
    return (mlp_operand){(const real *)m.at + row * m.row_step, m.row_step, m.col_step};
}

static bool ends_sums(const block *b) {
    return b->first_term + b->depth == b->job->depth;
}

/* `left` starts at that row and at the block's first term; `j` counts from the block's column. */
INLINE strip strip_at(const block *b, mlp_operand left, size_t row, size_t j, size_t most_cols) {
    const mlp_product *job = b->job;
    real *out = (real *)job->out + row * job->out_row_step + b->col + j;
    return (strip){
        .cols = mlp_min(b->cols - j, most_cols),
        .depth = b->depth,
        .left = left.at,
        .left_row_step = left.row_step,
        .left_col_step = left.col_step,
        .right = b->packed ? packed_at(b, b->packed, 0, j) : right_of(b) + j,
        .right_row_step = b->packed ? packed_width(b) : job->right.row_step,
        .earlier = b->first_term > 0 ? out : NULL,
        .earlier_row_step = job->out_row_step,
        .bias = job->bias && ends_sums(b) ? (const real *)job->bias + b->col + j : NULL,
        .out = out,
        .out_row_step = job->out_row_step,
    };
}

/* The optimizer's planes are too large for the caches, so they are fetched during the sums.
 * GCC drops the call of a function that only prefetches. */
INLINE void fetch_planes(const mlp_update *update, size_t at, size_t row_step, size_t rows,
                         size_t cols) {
    for (int plane = 0; plane < MLP_PLANES; plane++) {
        for (size_t i = 0; update->from[plane] && i < rows; i++) {
            for (size_t j = 0; j < cols; j += LINE) {
                __builtin_prefetch((const real *)update->from[plane] + at + i * row_step + j, 0,
                                   PF);
                __builtin_prefetch((const real *)update->to[plane] + at + i * row_step + j, PW, PF);
            }
        }
    }
}

/* The gradient goes from the tile to the optimizer through the nearest cache. */
static vec multiply_and_update(const block *b, strip *s, size_t row, size_t rows, size_t j,
                               vec probe) {
    _Alignas(vec) real gradient[BAND_ROWS * TILE_COLS];
    const mlp_product *job = b->job;
    mlp_update_target target = job->target;
    target.at += row * job->out_row_step + b->col + j;
    if (job->rows * job->cols > CACHED_NUMBERS)
        fetch_planes(target.update, target.at, job->out_row_step, rows, s->cols);
    s->out = gradient;
    s->out_row_step = s->cols;
    multiply_strip(s, rows, probe);
    bool is_flat = s->cols == job->out_row_step;
    gradient_block g = {gradient, is_flat ? 1 : rows, is_flat ? rows * s->cols : s->cols,
                        s->cols,  job->out_row_step,  1};
    return update_block(target, &g, probe);
}

static vec multiply_band(const block *b, mlp_operand left, size_t row, size_t rows, vec probe) {
    const size_t height = b->cols <= TILE_COLS ? BAND_ROWS : TILE_ROWS;
    const bool updates = b->job->target.update && ends_sums(b);
    for (size_t i = 0; i < rows; i += height) {
        for (size_t j = 0; j < b->cols;) {
            size_t span = b->cols - j >= ROW_COLS ? ROW_COLS : ROW_COLS / 2;
            bool is_long = rows == 1 && !b->packed && !updates && b->cols - j >= span;
            strip s = strip_at(b, rows_from(left, i), row + i, j, is_long ? span : TILE_COLS);
            size_t count = mlp_min(rows - i, height);
            probe = is_long   ? multiply_long_row(&s, probe)
                    : updates ? multiply_and_update(b, &s, row + i, count, j, probe)
                              : multiply_strip(&s, count, probe);
            j += s.cols;
        }
    }
    return probe;
}

static vec multiply_block(const block *b, real *band, vec probe) {
    const mlp_product *job = b->job;
    for (size_t row = 0; row < job->rows; row += BAND_ROWS) {
        size_t rows = mlp_min(job->rows - row, BAND_ROWS);
        mlp_operand left = rows_from(job->left, row);
        left.at = (const real *)left.at + b->first_term * left.col_step;
        if (band && left.row_step == 1 && left.col_step * b->depth > CACHED_NUMBERS)
            left = pack_band(left, rows, b->depth, band);
        probe = multiply_band(b, left, row, rows, probe);
    }
    return probe;
}

/* From column `first_col` on. */
NOT_INLINE vec multiply_packed(const mlp_product *job, size_t first_col, vec probe) {
    _Alignas(MLP_ALIGNMENT) real packed[PACKED_NUMBERS], band[MOST_DEPTH * BAND_ROWS];
    size_t parts = (job->depth - 1) / MOST_DEPTH + 1, depth = (job->depth - 1) / parts + 1;
    size_t width = PACKED_NUMBERS / depth / (4 * LINE) * (4 * LINE);
    for (size_t j = first_col; j < job->cols; j += width) {
        for (size_t k = 0; k < job->depth; k += depth) {
            block b = {job,   j, mlp_min(job->cols - j, width), k, mlp_min(job->depth - k, depth),
                       packed};
            (job->right.col_step == 1 ? pack_rows : pack_columns)(b, packed);
            probe = multiply_block(&b, band, probe);
        }
    }
    return probe;
}

/* A copy pays when several tiles read it. Without one, only whole vectors can be read. */
static bool product(const mlp_product *job) {
    bool is_small = job->depth * job->right.row_step <= CACHED_NUMBERS &&
                    job->depth * job->left.col_step <= CACHED_NUMBERS && job->cols % LANES == 0;
    bool reads_in_place = job->right.col_step == 1 && (is_small || job->rows <= TILE_ROWS);
    block b = {job, 0, reads_in_place ? job->cols - job->cols % LANES : 0, 0, job->depth, NULL};
    vec probe = b.cols > 0 ? multiply_block(&b, NULL, splat(0)) : splat(0);
    return probe_is_clean(b.cols < job->cols ? multiply_packed(job, b.cols, probe) : probe);
}

#endif
