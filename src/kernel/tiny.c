/* A whole iteration in one call and on 16-byte vectors. It takes the same steps with the same
 * functions as the separate phases, and leaves the same numbers in the same buffers. CMake compiles
 * it like table.c, and ITERATE is its name. */
#include "activation.h"
#include "loss.h"
#include "optimizer.h"

INLINE vec activation_at(mlp_activation f, vec z) {
    switch (f) {
#define CASE(name, function, slope)                                                                \
    case name: return function(z);
        EACH_ACTIVATION(CASE)
#undef CASE
    case MLP_SOFTMAX: break;
    }
    return z;
}

INLINE vec slope_at(mlp_activation f, vec z, vec a) {
    switch (f) {
#define CASE(name, function, slope)                                                                \
    case name: return slope(z, a);
        EACH_ACTIVATION(CASE)
#undef CASE
    case MLP_SOFTMAX: break;
    }
    return z;
}

/* One vector of a product. */
INLINE vec weighted_sum(const real *factors, size_t factor_step, const real *vectors,
                        size_t vector_step, size_t terms, size_t left) {
    vec sum = splat(0);
    do {
        sum = fused(*factors - (vec){0}, load_some(vectors, left), sum);
        factors += factor_step;
        vectors += vector_step;
    } while (--terms > 0);
    return sum;
}

INLINE vec forward(const mlp_iteration *job, const mlp_layer *layer, size_t rows, vec probe) {
    const real *plane = job->update.from[MLP_PARAMETERS];
    const size_t inputs = layer->inputs, units = layer->units;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < units; j += LANES) {
            vec z = weighted_sum((const real *)layer[-1].a + i * inputs, 1,
                                 plane + layer->weights_at + j, units, inputs, units - j);
            if (job->has_bias)
                z += load_some(plane + layer->bias_at + j, units - j);
            store_some((real *)layer->z + i * units + j, z, units - j);
            store_some((real *)layer->a + i * units + j, activation_at(layer->activation, z),
                       units - j);
            probe = probe_with(probe, z);
        }
    }
    if (layer->activation == MLP_SOFTMAX)
        activate(MLP_SOFTMAX, layer->z, layer->a, rows, units);
    return probe;
}

/* One vector of delta·Wᵀ, from the layer after this one. */
INLINE vec sent_back(const real *delta, const real *weights, size_t terms, size_t left) {
    vec sum = splat(0);
    for (size_t k = 0; k < terms; k++) {
        vec column = splat(0);
        UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
            column[lane] = lane < left ? weights[lane * terms + k] : 0;
        }
        sum = fused(delta[k] - (vec){0}, column, sum);
    }
    return sum;
}

INLINE void find_delta(const mlp_iteration *job, const mlp_layer *layer, size_t rows,
                       bool is_output) {
    const real *plane = job->update.from[MLP_PARAMETERS];
    const size_t units = layer->units;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < units; j += LANES) {
            size_t at = i * units + j, left = units - j;
            vec da = is_output ? load_some((const real *)layer->da + at, left)
                               : sent_back((const real *)layer[1].delta + i * layer[1].units,
                                           plane + layer[1].weights_at + j * layer[1].units,
                                           layer[1].units, left);
            vec slope = slope_at(layer->activation, load_some((const real *)layer->z + at, left),
                                 load_some((const real *)layer->a + at, left));
            if (!is_output)
                store_some((real *)layer->da + at, da, left);
            store_some((real *)layer->delta + at, da * slope, left);
        }
    }
    if (layer->activation == MLP_SOFTMAX)
        differentiate(MLP_SOFTMAX, layer->z, layer->a, layer->da, layer->delta, rows, units);
}

INLINE vec learn(update_rule *rule, const mlp_iteration *job, size_t rows, vec probe) {
    static const real ONE = 1;
    const settings for_weights = settings_for(&job->update, true),
                   for_biases = settings_for(&job->update, false);
    for (const mlp_layer *layer = job->layers + 1; layer <= job->layers + job->depth; layer++) {
        const size_t inputs = layer->inputs, units = layer->units;
        for (size_t j = 0; j < units; j += LANES) {
            const real *delta = (const real *)layer->delta + j, *a = layer[-1].a;
            size_t left = units - j, at = layer->weights_at + j;
            for (size_t k = 0; k < inputs; k++, at += units) {
                vec gradient = weighted_sum(a + k, inputs, delta, units, rows, left);
                store_some((real *)job->gradients + at, gradient, left);
                probe = update_vector(rule, &for_weights, at, left, gradient, probe);
            }
            if (!job->has_bias)
                continue;
            vec gradient = weighted_sum(&ONE, 0, delta, units, rows, left);
            store_some((real *)job->gradients + layer->bias_at + j, gradient, left);
            probe = update_vector(rule, &for_biases, layer->bias_at + j, left, gradient, probe);
        }
    }
    return probe;
}

INLINE double iterate(const mlp_iteration *job, size_t rows) {
    const mlp_layer *first = job->layers + 1, *last = job->layers + job->depth;
    vec probe = splat(0);
    for (const mlp_layer *layer = first; layer <= last; layer++)
        probe = forward(job, layer, rows, probe);
    double sum = loss(&job->loss, 0);
    if (job->loss.loss != MLP_CROSS_ENTROPY)
        find_delta(job, last, rows, true);
    for (const mlp_layer *layer = last - 1; layer >= first; layer--)
        find_delta(job, layer, rows, false);
    switch (job->update.optimizer->kind) {
#define CASE(name, rule)                                                                           \
    case name: probe = learn(rule, job, rows, probe); break;
        EACH_OPTIMIZER(CASE)
#undef CASE
    }
    return probe_is_clean(probe) ? sum : NAN;
}

mlp_iterate ITERATE;

/* A single row gets a copy without the loops over rows. */
double ITERATE(const mlp_iteration *job) {
    return job->loss.rows == 1 ? iterate(job, 1) : iterate(job, job->loss.rows);
}
