/* Each loss as one element's term and that term's gradient. */
#ifndef MLP_LOSS_H
#define MLP_LOSS_H

#include "activation.h"

typedef struct {
    vec term, gradient;
} loss_element;

typedef loss_element loss_function(vec z, vec a, vec y);

INLINE loss_element squared_error(vec z, vec a, vec y) {
    (void)z;
    return (loss_element){(a - y) * (a - y), 2 * (a - y)};
}

INLINE loss_element absolute_error(vec z, vec a, vec y) {
    (void)z;
    return (loss_element){magnitude(a - y), sign(a - y)};
}

INLINE loss_element huber(vec z, vec a, vec y) {
    (void)z;
    vec clamped = at_most(at_least(a - y, -1), 1);
    return (loss_element){clamped * fused(clamped, splat(-0.5), a - y), clamped};
}

/* From the logit, so a confident mistake costs |z| and not infinity. */
INLINE loss_element binary_cross_entropy(vec z, vec a, vec y) {
    vec rest = log1p_nonnegative(exp_nonpositive(-magnitude(z)));
    return (loss_element){fused(-z, y, relu(z)) + rest, a - y};
}

/* Here `z` is already -ln a. */
INLINE loss_element categorical_cross_entropy(vec z, vec a, vec y) {
    return (loss_element){y * z, a - y};
}

/* Writes -ln softmax(z) = (largest - z) + ln Σ e^(z - largest). */
static void surprisals(const real *z, real *out, size_t cols) {
    real largest;
    vec log_sum = log_positive(splat(shifted_exps(z, out, cols, &largest)));
    for (size_t j = 0; j < cols; j += LANES)
        store_some(out + j, (largest - load_some(z + j, cols - j)) + log_sum, cols - j);
}

/* A row's loss is its weight times the sum of its terms, over `divisor`. */
INLINE double sum_rows(loss_function *f, const mlp_loss_job *job, double divisor, double sum) {
    const size_t cols = job->cols;
    for (size_t row = 0; row < job->rows; row++) {
        const real *z = (const real *)job->z + row * cols;
        const real *a = (const real *)job->a + row * cols;
        const real *y = (const real *)job->y + row * cols;
        real *gradient = (real *)job->gradient + row * cols;
        if (f == categorical_cross_entropy) {
            surprisals(z, gradient, cols);
            z = gradient;
        }
        double weight = job->row_weights ? job->row_weights[row] : 1;
        vec scale = splat(weight / (divisor * (double)job->rows));
        double terms = 0;
        for (size_t j = 0; j < cols; j += LANES) {
            size_t left = cols - j;
            loss_element element =
                f(load_some(z + j, left), load_some(a + j, left), load_some(y + j, left));
            store_some(gradient + j, element.gradient * scale, left);
            for (size_t lane = 0; lane < LANES && lane < left; lane++)
                terms += element.term[lane];
        }
        sum += weight * terms / divisor;
    }
    return sum;
}

static double loss(const mlp_loss_job *job, double sum) {
    double outputs = (double)job->cols;
    switch (job->loss) {
    case MLP_MSE: return sum_rows(squared_error, job, outputs, sum);
    case MLP_HALF_SSE: return sum_rows(squared_error, job, 2, sum);
    case MLP_MAE: return sum_rows(absolute_error, job, outputs, sum);
    case MLP_HUBER: return sum_rows(huber, job, outputs, sum);
    case MLP_CROSS_ENTROPY: break;
    }
    return job->output == MLP_SOFTMAX ? sum_rows(categorical_cross_entropy, job, 1, sum)
                                      : sum_rows(binary_cross_entropy, job, outputs, sum);
}

#endif
