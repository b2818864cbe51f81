/* What the core needs to know about the rows of an mlp_data. */
#ifndef MLP_ROWS_H
#define MLP_ROWS_H

#include "mlp/data.h"

static inline size_t mlp_stored_row(const mlp_data *data, size_t row) {
    return data->picks ? data->picks[row] : row;
}

static inline const double *mlp_row_targets(const mlp_data *data, size_t row) {
    return data->target_values + mlp_stored_row(data, row) * data->targets;
}

/* The place of a label among the schema's, or schema->classes if it is not there. */
size_t mlp_find_label(const mlp_schema *schema, double label);

/* The first of the largest. */
size_t mlp_largest(const double *values, size_t count);

/* How many classes the targets show: the schema's, 2 for a column of 0 and 1, the width of
 * one-hot rows, or else 0. */
size_t mlp_data_classes(const mlp_data *data);
size_t mlp_data_class(const mlp_data *data, size_t row);

/* Tells data sets apart by their size and a sample of their cells. */
uint64_t mlp_data_fingerprint(const mlp_data *data);

#endif
