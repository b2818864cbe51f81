#ifndef MLP_MATRIX_VALUE_H
#define MLP_MATRIX_VALUE_H

#include "bind.h"

/* The head of a matrix userdata. The values follow it, or for a row belong to the matrix in its
 * user value. */
typedef struct {
    mlp_matrix matrix;
    bool is_row; /* made by m[i], so that indexing it gives a number */
} matrix_value;

#endif
