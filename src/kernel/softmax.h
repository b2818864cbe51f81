/* a = e^(z - largest) / Σ e^(z - largest), which cannot overflow. */
#ifndef MLP_SOFTMAX_H
#define MLP_SOFTMAX_H

#include "alloc.h"
#include "vector_math.h"

enum { NARROW_SOFTMAX = 32 }; /* classes, and a multiple of any LANES */

INLINE real largest_of(const real *values, size_t count) {
    real top = values[0];
    for (size_t j = 1; j < count; j++)
        top = values[j] > top ? values[j] : top;
    return top;
}

static void softmax_row(const real *z, real *a, size_t cols) {
    real top = largest_of(z, cols), sum = 0;
    for (size_t j = 0; j < cols; j += LANES)
        store_some(a + j, exp_nonpositive(load_some(z + j, cols - j) - top), cols - j);
    for (size_t j = 0; j < cols; j++)
        sum += a[j];
    for (size_t j = 0; j < cols; j += LANES)
        store_some(a + j, load_some(a + j, cols - j) / sum, cols - j);
}

/* The same steps on up to LANES narrow rows at once, with one in each lane. */
static void softmax_side_by_side(const real *z, real *a, size_t rows, size_t cols) {
    vec columns[NARROW_SOFTMAX], sum = splat(0);
    for (size_t j = 0; j < cols; j += LANES)
        load_columns(columns + j, z + j, cols, rows, cols - j);
    vec top = columns[0];
    for (size_t j = 1; j < cols; j++)
        top = CHOOSE(columns[j] > top, columns[j], top);
    for (size_t j = 0; j < cols; j++)
        sum += columns[j] = exp_nonpositive(columns[j] - top);
    for (size_t j = 0; j < cols; j++)
        columns[j] /= sum;
    for (size_t j = 0; j < cols; j += LANES) {
        transpose(columns + j);
        for (size_t i = 0; i < rows; i++)
            store_some(a + i * cols + j, columns[j + i], cols - j);
    }
}

static void softmax(const real *z, real *a, size_t rows, size_t cols) {
    size_t i = 0;
    for (; cols <= NARROW_SOFTMAX && i + 1 < rows; i += LANES)
        softmax_side_by_side(z + i * cols, a + i * cols, mlp_min(rows - i, LANES), cols);
    for (; i < rows; i++)
        softmax_row(z + i * cols, a + i * cols, cols);
}

/* Every output depends on every z of its row: delta = a ⊙ (da - da·aᵀ). */
static void softmax_backward(const real *a, const real *da, real *delta, size_t rows, size_t cols) {
    for (size_t first = 0; first < rows * cols; first += cols) {
        real mean = 0;
        for (size_t j = first; j < first + cols; j++)
            mean += da[j] * a[j];
        for (size_t j = first; j < first + cols; j++)
            delta[j] = a[j] * (da[j] - mean);
    }
}

#endif
