/* Where an activation passes next to no gradient. */
#ifndef MLP_FLATNESS_H
#define MLP_FLATNESS_H

#include "mlp/functions.h"

#include <math.h>

/* Flat at both ends. The others that can be flat are so only below, and are then called dead. */
static inline bool mlp_saturates(mlp_activation f) {
    return f == MLP_SIGMOID || f == MLP_TANH;
}

/* Beyond this size of z the slope is under about a twenty-fifth of its largest. */
static inline double mlp_flat_from(mlp_activation f) {
    switch (f) {
    case MLP_RELU: return 0;
    case MLP_TANH: return 2.3;
    case MLP_GELU:
    case MLP_ELU:
    case MLP_SOFTPLUS: return 3.2;
    case MLP_SIGMOID:
    case MLP_SILU: return 4.6;
    default: return INFINITY;
    }
}

/* How far z lies inside the flat part; negative outside it. */
static inline double mlp_flat_depth(mlp_activation f, double z) {
    return (mlp_saturates(f) ? fabs(z) : -z) - mlp_flat_from(f);
}

#endif
