/* Copies of a product's operands, laid out so that tiles read them straight through the caches. */
#ifndef MLP_PACKING_H
#define MLP_PACKING_H

#include "alloc.h"
#include "tile.h"

enum {
    PACKED_NUMBERS = (256 << 10) / sizeof(real), /* of `right`; they stay in the second cache */
    MOST_DEPTH = 512,
    BAND_ROWS = 48,     /* whole tiles of either height, and whole cache lines */
    CROWDED_STEP = 512, /* bytes; lines that are a multiple of it apart share few cache sets */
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

/* From the block's column `first` on. */
static void pack_rows(block b, size_t first, real *packed) {
    const size_t row_step = b.job->right.row_step, width = packed_width(&b);
    for (size_t j = first; j < b.cols; j += LANES) {
        const real *from = right_of(&b) + j;
        real *to = packed_at(&b, packed, 0, j);
        for (size_t k = 0; k < b.depth; k++)
            store(to + k * width, load_some(from + k * row_step, b.cols - j));
    }
}

static void pack_columns(block b, real *packed) {
    const size_t col_step = b.job->right.col_step;
    for (size_t j = 0; j < b.cols; j += LANES) {
        for (size_t k = 0; k < b.depth; k += LANES) {
            vec rows[LANES];
            for (size_t i = 0; k % LINE == 0 && i < LANES; i++)
                fetch(right_of(&b), (j + LANES + i) * col_step + k);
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

#endif
