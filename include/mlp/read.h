/* Data files. */
#ifndef MLP_READ_H
#define MLP_READ_H

#include "mlp/data.h"

typedef struct {
    const char *labels; /* the path of a second file with one label per row, or NULL */
} mlp_read_options;

/* Reads an IDX file, gzipped or not, of at most MLP_MAX_ELEMENTS values. */
mlp_table *mlp_read(const char *path, const mlp_read_options *options, mlp_error *error);

#endif
