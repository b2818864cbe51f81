/* A file's numbers as rows, before they get the role of features or labels. */
#ifndef MLP_ARRAY_H
#define MLP_ARRAY_H

#include "source.h"

#include <stdint.h>

typedef struct {
    size_t dimensions;
    size_t rows, cols;  /* cols is the product of all sizes but the first */
    size_t second_size; /* an image's height */
    uint8_t *bytes;     /* owned, like `numbers`; one of the two is set */
    double *numbers;
} mlp_array;

/* The caller frees the array's values even if this fails. */
bool mlp_read_idx(mlp_source *source, mlp_array *array, mlp_error *error);

#endif
