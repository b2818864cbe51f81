/* From files to a table. */
#include "mlp/read.h"

#include "alloc.h"
#include "array.h"
#include "fail.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_array(const char *path, mlp_array *array, mlp_error *error) {
    mlp_source source;
    bool ok = mlp_source_open(&source, path, error) && mlp_read_idx(&source, array, error);
    mlp_source_close(&source);
    return ok;
}

static bool check_features(const char *path, const mlp_array *x, mlp_error *error) {
    for (size_t i = 0; x->numbers && i < x->rows * x->cols; i++)
        if (isinf(x->numbers[i]))
            return MLP_REFUSE(error, "%s: row %zu, column %zu is infinite; write NaN for a gap",
                              path, i / x->cols + 1, i % x->cols + 1);
    return true;
}

static bool check_pairing(const char *path, const mlp_array *x, const char *labels_path,
                          const mlp_array *y, mlp_error *error) {
    if (y->cols > 1)
        return MLP_REFUSE(error, "%s: expected one label a row, found %zu values a row%s",
                          labels_path, y->cols,
                          x->cols == 1 ? "; the images and the labels are swapped" : "");
    return x->rows == y->rows ||
           MLP_REFUSE(error, "%s has %zu rows, but %s has %zu labels; do they belong together?",
                      path, x->rows, labels_path, y->rows);
}

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool list_classes(mlp_table *table, const char *path, mlp_error *error) {
    size_t rows = table->data.rows, classes = 0;
    double *labels = table->schema.labels = mlp_alloc(rows, sizeof *labels, error);
    if (!labels)
        return false;
    memcpy(labels, table->data.target_values, rows * sizeof *labels);
    qsort(labels, rows, sizeof *labels, compare_doubles);
    for (size_t i = 0; i < rows; i++)
        if (classes == 0 || labels[i] != labels[classes - 1])
            labels[classes++] = labels[i];
    table->schema.classes = classes;
    return classes <= MLP_MAX_CLASSES ||
           MLP_REFUSE(error, "%s has %zu different labels and the limit is %d", path, classes,
                      MLP_MAX_CLASSES);
}

static bool take_labels(mlp_table *table, const char *path, const mlp_array *y, mlp_error *error) {
    double *targets = mlp_alloc(y->rows, sizeof *targets, error);
    if (!targets)
        return false;
    table->data.targets = 1;
    table->data.target_values = targets;
    for (size_t row = 0; row < y->rows; row++) {
        targets[row] = y->bytes ? y->bytes[row] : y->numbers[row];
        if (!isfinite(targets[row]) || targets[row] != floor(targets[row]))
            return MLP_REFUSE(error, "%s: label %zu is %g, but class labels are whole numbers",
                              path, row + 1, targets[row]);
    }
    return list_classes(table, path, error);
}

/* The table takes over the array's values. */
static void take_features(mlp_table *table, const mlp_array *x) {
    table->data = (mlp_data){
        .rows = x->rows,
        .features = x->cols,
        .numbers = x->numbers,
        .bytes = x->bytes,
        .schema = &table->schema,
    };
    if (x->bytes && x->dimensions >= 3 && x->second_size > 0) {
        table->schema.image_height = x->second_size;
        table->schema.image_width = x->cols / x->second_size;
    }
}

mlp_table *mlp_read(const char *path, const mlp_read_options *options, mlp_error *error) {
    mlp_table *table = mlp_alloc_zeroed(1, sizeof *table, error);
    if (!table)
        return NULL;
    mlp_array x = {0}, y = {0};
    bool ok = read_array(path, &x, error) && check_features(path, &x, error);
    take_features(table, &x);
    if (ok && options->labels)
        ok = read_array(options->labels, &y, error) &&
             check_pairing(path, &x, options->labels, &y, error) &&
             take_labels(table, options->labels, &y, error);
    free(y.bytes);
    free(y.numbers);
    if (ok)
        return table;
    mlp_table_free(table);
    return NULL;
}
