#include "encoding.h"

#include "alloc.h"
#include "compute.h"
#include "fail.h"
#include "rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The labels and the scalings follow the header in its block. */
static mlp_encoding *allocate(const mlp_schema *schema, size_t features, mlp_error *error) {
    size_t label_bytes = schema->classes * sizeof(double);
    size_t scaling_bytes = schema->image_width ? 0 : features * sizeof(mlp_scaling);
    size_t bytes = sizeof(mlp_encoding) + label_bytes + scaling_bytes;
    mlp_encoding *encoding = mlp_alloc(bytes, 1, error);
    if (!encoding)
        return NULL;
    *encoding = (mlp_encoding){.bytes = bytes, .schema = *schema, .features = features};
    encoding->schema.labels = (double *)(encoding + 1);
    if (label_bytes)
        memcpy(encoding->schema.labels, schema->labels, label_bytes);
    if (scaling_bytes)
        encoding->scalings = (mlp_scaling *)(encoding->schema.labels + schema->classes);
    return encoding;
}

mlp_encoding *mlp_encoding_copy(const mlp_encoding *encoding, mlp_error *error) {
    mlp_encoding *copy = allocate(&encoding->schema, encoding->features, error);
    if (copy)
        memcpy(copy + 1, encoding + 1, encoding->bytes - sizeof *encoding);
    return copy;
}

/* A constant column taught the net nothing, so it stays 0 whatever it holds later. */
static mlp_scaling standardize(const mlp_data *data, size_t column, double *scratch) {
    mlp_matrix present = {.rows = 1, .values = scratch};
    for (size_t row = 0; row < data->rows; row++) {
        double cell = mlp_data_cell(data, row, column);
        if (!isnan(cell))
            scratch[present.cols++] = cell;
    }
    mlp_summary summary = mlp_matrix_summarize(present);
    if (!(summary.min < summary.max && isnormal(summary.deviation)))
        return (mlp_scaling){0, 0};
    return (mlp_scaling){summary.mean, 1 / summary.deviation};
}

mlp_encoding *mlp_encoding_new(const mlp_data *data, bool standardizes, mlp_error *error) {
    mlp_encoding *encoding = allocate(data->schema, data->features, error);
    if (!encoding || !encoding->scalings)
        return encoding;
    double *scratch = mlp_alloc(data->rows, sizeof *scratch, error);
    bool ok = scratch != NULL;
    for (size_t column = 0; ok && column < data->features; column++) {
        encoding->scalings[column] =
            standardizes ? standardize(data, column, scratch) : (mlp_scaling){0, 1};
        ok = mlp_keep_going(error);
    }
    free(scratch);
    if (ok)
        return encoding;
    free(encoding);
    return NULL;
}

double mlp_encode_cell(const mlp_encoding *encoding, size_t column, double cell) {
    if (!encoding)
        return cell;
    if (!encoding->scalings)
        return cell / 255;
    mlp_scaling scaling = encoding->scalings[column];
    return isnan(cell) ? 0 : (cell - scaling.offset) * scaling.factor;
}

void mlp_encode_row(const mlp_encoding *encoding, const mlp_kernels *kernels, const mlp_data *data,
                    size_t row, void *out) {
    size_t first = mlp_stored_row(data, row) * data->features;
    if (!encoding)
        kernels->from_doubles(data->numbers + first, out, data->features);
    else if (data->bytes && !encoding->scalings)
        kernels->from_pixels(data->bytes + first, out, data->features);
    else
        for (size_t column = 0; column < data->features; column++)
            mlp_set_number(kernels, out, column,
                           mlp_encode_cell(encoding, column, mlp_data_cell(data, row, column)));
}
