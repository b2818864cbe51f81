/* Rows for a net to learn from or answer on. A table owns the cells of a file; an mlp_data is a
 * view of some rows of a table or of two matrices, and must not outlive them. */
#ifndef MLP_DATA_H
#define MLP_DATA_H

#include "mlp/matrix.h"

#define MLP_MAX_CLASSES 100000

/* What a file says about its columns, beyond their values. */
typedef struct {
    size_t image_height, image_width; /* 0 unless each row is the pixels of an image */
    size_t classes;                   /* 0 unless the target is a class label */
    double *labels;                   /* ascending */
} mlp_schema;

typedef struct {
    size_t rows;
    const uint32_t *picks; /* the stored row for each row, or NULL for all in order */
    size_t features;
    const double *numbers; /* stored rows × features, with NaN for a gap ... */
    const uint8_t *bytes;  /* ... or these in their place, at an eighth of the memory */
    size_t targets;        /* 0 for data that can only be predicted on */
    const double *target_values;
    const mlp_schema *schema; /* NULL for matrices */
} mlp_data;

typedef struct {
    mlp_data data; /* all rows */
    mlp_schema schema;
} mlp_table;

void mlp_table_free(mlp_table *table);

/* Either matrix may be empty ({0}); otherwise they must have equally many rows. */
bool mlp_data_of(mlp_matrix x, mlp_matrix y, mlp_data *data, mlp_error *error);

/* Columns count from 0: the features, then the targets. */
double mlp_data_cell(const mlp_data *data, size_t row, size_t column);
size_t mlp_data_gaps(const mlp_data *data, size_t column);

typedef struct {
    double fraction; /* of the rows that go to `held` */
    int64_t seed;
    bool ordered; /* hold the last rows, in place of a random draw from each class */
} mlp_split;

/* Both parts keep the order of the rows and point into `picks`, which holds data->rows numbers.
 * A draw leaves at least one row of each class in `kept`. */
bool mlp_data_split(const mlp_data *data, mlp_split split, uint32_t *picks, mlp_data *kept,
                    mlp_data *held, mlp_error *error);

#endif
