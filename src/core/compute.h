/* Kernel calls that may be large: cut into pieces for the threads, with the interrupt flag
 * polled between pieces. Pieces divide the outputs and never a sum, so the bits stay the same.
 * They give MLP_OK, MLP_NOT_FINITE or MLP_INTERRUPTED. */
#ifndef MLP_COMPUTE_H
#define MLP_COMPUTE_H

#include "kernels.h"
#include "mlp/error.h"

mlp_status mlp_compute_product(const mlp_kernels *kernels, const mlp_product *job);
mlp_status mlp_compute_update(const mlp_kernels *kernels, const mlp_update_job *job);

/* The address of number `index`. Like strchr, it serves constant and writable arrays alike. */
static inline void *mlp_number_at(const mlp_kernels *kernels, const void *array, size_t index) {
    return (char *)array + index * kernels->size;
}

static inline double mlp_number(const mlp_kernels *kernels, const void *array, size_t index) {
    return kernels->size == sizeof(float) ? ((const float *)array)[index]
                                          : ((const double *)array)[index];
}

static inline void mlp_set_number(const mlp_kernels *kernels, void *array, size_t index,
                                  double value) {
    if (kernels->size == sizeof(float))
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

#endif
