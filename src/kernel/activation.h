/* Each activation beside its slope. At a kink the slope is the one that PyTorch takes. */
#ifndef MLP_ACTIVATION_H
#define MLP_ACTIVATION_H

#include "kernels.h"
#include "vector_math.h"

INLINE vec sigmoid(vec z) {
    vec decay = exp_nonpositive(-magnitude(z));
    return CHOOSE(z >= 0, splat(1), decay) / (1 + decay);
}

INLINE vec sigmoid_slope(vec z, vec a) {
    (void)z;
    return a * (1 - a);
}

INLINE vec hyperbolic_tangent(vec z) {
    vec t = expm1_nonpositive(-2 * magnitude(z));
    return with_sign_of(z, t / (t + 2));
}

INLINE vec hyperbolic_tangent_slope(vec z, vec a) {
    (void)z;
    return fused(-a, a, splat(1));
}

INLINE vec relu(vec z) {
    return CHOOSE(z <= 0, splat(0), z);
}

INLINE vec relu_slope(vec z, vec a) {
    (void)a;
    return CHOOSE(z > 0, splat(1), splat(0));
}

INLINE vec leaky_relu(vec z) {
    return CHOOSE(z > 0, z, z * splat(0.01));
}

INLINE vec leaky_relu_slope(vec z, vec a) {
    (void)a;
    return CHOOSE(z > 0, splat(1), splat(0.01));
}

INLINE vec elu(vec z) {
    return CHOOSE(z > 0, z, expm1_nonpositive(at_most(z, 0)));
}

INLINE vec elu_slope(vec z, vec a) {
    (void)a;
    return exp_nonpositive(at_most(z, 0));
}

INLINE vec gelu(vec z) {
    return z * normal_cdf(z);
}

INLINE vec gelu_slope(vec z, vec a) {
    (void)a;
    vec density = bell_curve(z) * splat(0.3989422804014327);
    return fused(z, density, normal_cdf(z));
}

INLINE vec silu(vec z) {
    return z * sigmoid(z);
}

INLINE vec silu_slope(vec z, vec a) {
    vec gate = sigmoid(z);
    return fused(a, 1 - gate, gate);
}

INLINE vec softplus(vec z) {
    return relu(z) + log1p_nonnegative(exp_nonpositive(-magnitude(z)));
}

INLINE vec softplus_slope(vec z, vec a) {
    (void)a;
    return sigmoid(z);
}

/* Writes e^(z - largest), which cannot overflow, and returns the sum. */
static real shifted_exps(const real *z, real *exps, size_t cols, real *largest) {
    real top = z[0];
    for (size_t j = 1; j < cols; j++)
        top = z[j] > top ? z[j] : top;
    for (size_t j = 0; j < cols; j += LANES)
        store_some(exps + j, exp_nonpositive(at_most(load_some(z + j, cols - j) - top, 0)),
                   cols - j);
    real sum = 0;
    for (size_t j = 0; j < cols; j++)
        sum += exps[j];
    *largest = top;
    return sum;
}

static void softmax_row(const real *z, real *a, size_t cols) {
    real largest;
    real sum = shifted_exps(z, a, cols, &largest);
    for (size_t j = 0; j < cols; j += LANES)
        store_some(a + j, load_some(a + j, cols - j) / sum, cols - j);
}

/* Every output depends on every z of its row: delta = a ⊙ (da - da·aᵀ). */
static void softmax_row_backward(const real *a, const real *da, real *delta, size_t cols) {
    real mean = 0;
    for (size_t j = 0; j < cols; j++)
        mean += da[j] * a[j];
    for (size_t j = 0; j < cols; j++)
        delta[j] = a[j] * (da[j] - mean);
}

INLINE void map(vec (*f)(vec), const real *in, real *out, size_t count) {
    for (size_t i = 0; i < count; i += LANES)
        store_some(out + i, f(load_some(in + i, count - i)), count - i);
}

static void activate(mlp_activation f, const void *z, void *a, size_t rows, size_t cols) {
    size_t count = rows * cols;
    switch (f) {
    case MLP_SIGMOID: map(sigmoid, z, a, count); break;
    case MLP_TANH: map(hyperbolic_tangent, z, a, count); break;
    case MLP_RELU: map(relu, z, a, count); break;
    case MLP_LEAKY_RELU: map(leaky_relu, z, a, count); break;
    case MLP_ELU: map(elu, z, a, count); break;
    case MLP_GELU: map(gelu, z, a, count); break;
    case MLP_SILU: map(silu, z, a, count); break;
    case MLP_SOFTPLUS: map(softplus, z, a, count); break;
    case MLP_LINEAR: memmove(a, z, count * sizeof(real)); break;
    case MLP_SOFTMAX:
        for (size_t at = 0; at < count; at += cols)
            softmax_row((const real *)z + at, (real *)a + at, cols);
        break;
    }
}

INLINE void chain(vec (*slope)(vec, vec), const real *z, const real *a, const real *da, real *delta,
                  size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        size_t left = count - i;
        vec factor = slope(load_some(z + i, left), load_some(a + i, left));
        store_some(delta + i, load_some(da + i, left) * factor, left);
    }
}

static void differentiate(mlp_activation f, const void *z, const void *a, const void *da,
                          void *delta, size_t rows, size_t cols) {
    size_t count = rows * cols;
    switch (f) {
    case MLP_SIGMOID: chain(sigmoid_slope, z, a, da, delta, count); break;
    case MLP_TANH: chain(hyperbolic_tangent_slope, z, a, da, delta, count); break;
    case MLP_RELU: chain(relu_slope, z, a, da, delta, count); break;
    case MLP_LEAKY_RELU: chain(leaky_relu_slope, z, a, da, delta, count); break;
    case MLP_ELU: chain(elu_slope, z, a, da, delta, count); break;
    case MLP_GELU: chain(gelu_slope, z, a, da, delta, count); break;
    case MLP_SILU: chain(silu_slope, z, a, da, delta, count); break;
    case MLP_SOFTPLUS: chain(softplus_slope, z, a, da, delta, count); break;
    case MLP_LINEAR: memmove(delta, da, count * sizeof(real)); break;
    case MLP_SOFTMAX:
        for (size_t at = 0; at < count; at += cols)
            softmax_row_backward((const real *)a + at, (const real *)da + at, (real *)delta + at,
                                 cols);
        break;
    }
}

#endif
