/* Checked allocation. Release every block with free(). */
#ifndef MLP_ALLOC_H
#define MLP_ALLOC_H

#include "mlp/error.h"

#include <stddef.h>

enum { MLP_ALIGNMENT = 64 }; /* a cache line, and the widest vector */

/* An aligned block of count × size bytes, not initialized. */
void *mlp_alloc(size_t count, size_t size, mlp_error *error);
void *mlp_alloc_zeroed(size_t count, size_t size, mlp_error *error);

/* Like realloc: not aligned, and on failure the old block lives on. */
void *mlp_resize(void *block, size_t count, size_t size, mlp_error *error);

static inline size_t mlp_round_up(size_t n, size_t multiple) {
    return (n + multiple - 1) / multiple * multiple;
}

static inline size_t mlp_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t mlp_max(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
