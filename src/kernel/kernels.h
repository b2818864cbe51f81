/* The numeric loops, as one table per type and instruction set. A `void *` here points at dense
 * row-major numbers of the table's type.
 *
 * All tables of a type give the same bits: every sum runs in index order, and vector lanes only
 * ever hold separate sums. */
#ifndef MLP_KERNELS_H
#define MLP_KERNELS_H

#include "mlp/functions.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Element (i, j) is at[i * row_step + j * col_step], so swapping the steps transposes. */
typedef struct {
    const void *at;
    size_t row_step, col_step;
} mlp_operand;

/* out = left·right + bias */
typedef struct {
    size_t rows, cols, depth;
    mlp_operand left;  /* rows × depth */
    mlp_operand right; /* depth × cols */
    const void *bias;  /* 1 × cols, or NULL */
    void *out;
    size_t out_row_step;
} mlp_product;

typedef struct {
    mlp_loss loss;
    mlp_activation output;
    size_t rows, cols;
    const void *z, *a, *y;
    const double *row_weights; /* or NULL */
    void *gradient;            /* of the mean over rows: by z for cross-entropy, otherwise by a */
} mlp_loss_job;

/* An optimizer remembers up to two numbers per parameter. */
enum { MLP_PARAMETERS, MLP_MOMENT_M, MLP_MOMENT_V, MLP_PLANES };

typedef struct {
    mlp_optimizer_config optimizer;
    double gradient_scale;      /* from clipping */
    double bias_corrections[2]; /* Adam's 1 - beta^t */
    bool first;                 /* the net's first update */
    size_t count;
    const void *gradient;
    const void *from[MLP_PLANES]; /* NULL for a moment that the optimizer does not keep */
    void *to[MLP_PLANES];
} mlp_update_job;

typedef struct {
    size_t size; /* of one number */

    /* False if a result is not finite. */
    bool (*product)(const mlp_product *job);
    bool (*update)(const mlp_update_job *job);

    void (*activate)(mlp_activation f, const void *z, void *a, size_t rows, size_t cols);
    /* From ∂loss/∂a to ∂loss/∂z. `delta` may be `da`. */
    void (*differentiate)(mlp_activation f, const void *z, const void *a, const void *da,
                          void *delta, size_t rows, size_t cols);
    /* Adds each row's loss to `sum`, in order. */
    double (*loss)(const mlp_loss_job *job, double sum);

    double (*sum_of_squares)(const void *in, size_t count);
    void (*multiply)(const void *left, const void *right, void *out, size_t count);
    /* Each element is 0 with probability `rate`, otherwise 1 / (1 - rate). */
    void (*dropout_mask)(uint64_t key, double rate, void *out, size_t count);
    /* For positive normal numbers. */
    void (*log)(const void *in, void *out, size_t count);

    void (*from_doubles)(const double *in, void *out, size_t count);
    void (*from_pixels)(const uint8_t *in, void *out, size_t count); /* divides by 255 */
    void (*to_doubles)(const void *in, double *out, size_t count);
} mlp_kernels;

/* The table of the current instruction set. */
const mlp_kernels *mlp_kernels_for(mlp_dtype dtype);

/* Denormal numbers cost some processors a hundred cycles each, and decaying optimizer moments
 * are full of them, so kernels run with them flushed to zero. The mode belongs to the thread;
 * restore it before returning to the host. */
typedef uint64_t mlp_float_mode;
mlp_float_mode mlp_flush_denormals(void);
void mlp_restore_float_mode(mlp_float_mode mode);

#endif
