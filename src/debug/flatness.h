/* Where an activation passes next to no gradient. */
#ifndef MLP_FLATNESS_H
#define MLP_FLATNESS_H

#include "facts.h"

#include <math.h>

/* Flat at both ends. The others that can be flat are so only below, and are then called dead. */
static inline bool mlp_saturates(mlp_activation f) {
    return !mlp_activations[f].rectifies && isfinite(mlp_activations[f].flat_from);
}

static inline double mlp_flat_from(mlp_activation f) {
    return mlp_activations[f].flat_from;
}

/* How far z lies inside the flat part; negative outside it. */
static inline double mlp_flat_depth(mlp_activation f, double z) {
    return (mlp_saturates(f) ? fabs(z) : -z) - mlp_flat_from(f);
}

#endif
