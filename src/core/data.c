#include "rows.h"

#include "alloc.h"
#include "fail.h"
#include "rng.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void mlp_table_free(mlp_table *table) {
    if (!table)
        return;
    free((void *)table->data.numbers);
    free((void *)table->data.bytes);
    free((void *)table->data.target_values);
    free(table->schema.labels);
    free(table);
}

bool mlp_data_of(mlp_matrix x, mlp_matrix y, mlp_data *data, mlp_error *error) {
    if (x.rows > 0 && y.rows > 0 && x.rows != y.rows)
        return MLP_REFUSE(error,
                          "x is %zu×%zu and y is %zu×%zu, but each row of x needs one row of y%s",
                          x.rows, x.cols, y.rows, y.cols,
                          y.cols == x.rows ? "; for one target a row write y as a column, y:t(), "
                                             "and for classes as one-hot rows"
                                           : "");
    *data = (mlp_data){
        .rows = mlp_max(x.rows, y.rows),
        .features = x.cols,
        .numbers = x.values,
        .targets = y.cols,
        .target_values = y.values,
    };
    return true;
}

double mlp_data_cell(const mlp_data *data, size_t row, size_t column) {
    if (column >= data->features)
        return mlp_row_targets(data, row)[column - data->features];
    size_t index = mlp_stored_row(data, row) * data->features + column;
    return data->bytes ? data->bytes[index] : data->numbers[index];
}

size_t mlp_data_gaps(const mlp_data *data, size_t column) {
    size_t gaps = 0;
    for (size_t row = 0; data->numbers && row < data->rows; row++)
        if (isnan(mlp_data_cell(data, row, column)))
            gaps++;
    return gaps;
}

size_t mlp_find_label(const mlp_schema *schema, double label) {
    size_t low = 0, high = schema->classes;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (schema->labels[middle] < label)
            low = middle + 1;
        else
            high = middle;
    }
    return low < schema->classes && schema->labels[low] == label ? low : schema->classes;
}

size_t mlp_largest(const double *values, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

size_t mlp_data_classes(const mlp_data *data) {
    if (data->schema)
        return data->schema->classes;
    for (size_t row = 0; row < data->rows; row++) {
        const double *y = mlp_row_targets(data, row);
        size_t ones = 0;
        for (size_t j = 0; j < data->targets; j++) {
            if (y[j] != 0 && y[j] != 1)
                return 0;
            ones += y[j] == 1;
        }
        if (data->targets != 1 && ones != 1)
            return 0;
    }
    return mlp_max(data->targets, 2);
}

size_t mlp_data_class(const mlp_data *data, size_t row) {
    const double *y = mlp_row_targets(data, row);
    if (data->schema)
        return mlp_find_label(data->schema, y[0]);
    return data->targets == 1 ? y[0] > 0.5 : mlp_largest(y, data->targets);
}

uint64_t mlp_data_fingerprint(const mlp_data *data) {
    enum { SAMPLED_ROWS = 16 };
    uint64_t hash = data->rows;
    for (size_t row = 0; row < data->rows; row += data->rows / SAMPLED_ROWS + 1) {
        for (size_t column = 0; column < data->features + data->targets; column++) {
            double cell = mlp_data_cell(data, row, column);
            uint64_t bits;
            memcpy(&bits, &cell, sizeof bits);
            hash = mlp_mix(hash, bits);
        }
    }
    return hash;
}
