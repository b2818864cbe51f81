/* Matrices and predictions as files. */
#include "alloc.h"
#include "binary.h"
#include "fail.h"
#include "mlp/predict.h"
#include "mlp/runtime.h"
#include "output.h"
#include "words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    mlp_output out;
    bool is_in_line;
} csv;

static void begin_cell(csv *file) {
    if (file->is_in_line)
        mlp_put_text(&file->out, ",");
    file->is_in_line = true;
}

static void end_line(csv *file) {
    mlp_put_text(&file->out, "\n");
    file->is_in_line = false;
}

static void put_number(csv *file, double value) {
    char text[MLP_NUMBER_SIZE] = "NaN";
    if (!isnan(value))
        mlp_spell_number(value, text);
    begin_cell(file);
    mlp_put_text(&file->out, text);
}

/* A spreadsheet runs a cell that starts like a formula; an apostrophe keeps it text. */
static void put_text(csv *file, const char *prefix, const char *text) {
    const char *start = *prefix ? prefix : text;
    bool is_formula = *start && strchr("=+-@\t\r", *start) && !mlp_is_any_number(start);
    const char *quote = is_formula || strpbrk(text, ",;\t\"\r\n") ? "\"" : "";
    begin_cell(file);
    mlp_print(&file->out, "%s%s%s", quote, is_formula ? "'" : "", prefix);
    for (; *text; text++) {
        mlp_put(&file->out, text, 1);
        if (*text == '"')
            mlp_put(&file->out, text, 1);
    }
    mlp_put_text(&file->out, quote);
}

static void end_line_with_row(csv *file, mlp_matrix m, size_t row) {
    for (size_t col = 0; col < m.cols; col++)
        put_number(file, m.values[row * m.cols + col]);
    end_line(file);
}

static void put_npy(mlp_output *out, mlp_matrix m) {
    enum { HEADER_BYTES = 118 }; /* the values then start at a multiple of 64 */
    char header[HEADER_BYTES];
    snprintf(header, sizeof header,
             "{'descr': '<f8', 'fortran_order': False, 'shape': (%zu, %zu), }", m.rows, m.cols);
    mlp_put(out, "\x93NUMPY\1\0", 8);
    mlp_put(out, (const uint8_t[]){HEADER_BYTES, 0}, 2);
    mlp_print(out, "%-*s\n", HEADER_BYTES - 1, header);
    for (size_t i = 0; i < m.rows * m.cols; i++) {
        uint8_t bytes[sizeof(double)];
        mlp_encode_number(bytes, m.values[i], sizeof bytes);
        mlp_put(out, bytes, sizeof bytes);
    }
}

bool mlp_matrix_save(mlp_matrix m, const char *path, mlp_error *error) {
    const char *extension = strrchr(path, '.');
    bool is_npy = extension && g_ascii_strcasecmp(extension, ".npy") == 0;
    if (!is_npy && !(extension && g_ascii_strcasecmp(extension, ".csv") == 0))
        return MLP_REFUSE(error, "cannot save a matrix as %s: the name must end in .csv or .npy",
                          path);
    csv file = {0};
    mlp_output_open(&file.out, path);
    if (is_npy)
        put_npy(&file.out, m);
    else
        for (size_t row = 0; row < m.rows && !file.out.failure && !mlp_interrupted(); row++)
            end_line_with_row(&file, m, row);
    return mlp_output_close(&file.out, mlp_keep_going(error), error);
}

static void put_header(csv *file, const mlp_encoding *encoding, const mlp_table *table,
                       size_t outputs) {
    const mlp_words *labels = mlp_encoding_labels(encoding);
    for (size_t col = 0; table && col < table->column_count; col++)
        if (table->columns[col].role == MLP_IGNORED)
            put_text(file, "", table->columns[col].name.text);
    for (size_t j = 0; j < (labels ? 1 : outputs); j++) {
        if (encoding) {
            put_text(file, "", encoding->fields[encoding->feature_count + j].name.text);
        } else {
            begin_cell(file);
            mlp_print(&file->out, "y%zu", j + 1);
        }
    }
    for (size_t c = 0; labels && c < labels->count; c++)
        put_text(file, "probability ", labels->items[c].text);
    end_line(file);
}

static void put_identifiers(csv *file, const mlp_data *data, size_t row) {
    for (size_t col = 0; data->table && col < data->table->column_count; col++) {
        const mlp_column *column = &data->table->columns[col];
        if (column->role != MLP_IGNORED)
            continue;
        double cell = mlp_data_cell(data, column->cells, row);
        if (isnan(cell))
            begin_cell(file);
        else if (column->is_text)
            put_text(file, "", column->values.items[(size_t)cell].text);
        else
            put_number(file, cell);
    }
}

/* `outputs` and `classes` have room for these rows. */
static bool put_predictions(csv *file, const mlp_net *net, const mlp_data *data, mlp_matrix outputs,
                            uint32_t *classes, mlp_error *error) {
    const mlp_words *labels = mlp_encoding_labels(mlp_net_encoding(net));
    outputs.rows = data->rows;
    if (!mlp_net_predict(net, data, outputs, error) ||
        (labels && !mlp_net_classify(net, data, classes, error)))
        return false;
    for (size_t row = 0; row < data->rows && !mlp_interrupted(); row++) {
        put_identifiers(file, data, row);
        if (labels)
            put_text(file, "", labels->items[classes[row]].text);
        if (labels && outputs.cols == 1)
            put_number(file, 1 - outputs.values[row]);
        end_line_with_row(file, outputs, row);
    }
    return mlp_keep_going(error);
}

/* Some rows at a time, since rows × classes can be far larger than the data and the net. */
bool mlp_save_predictions(const mlp_net *net, const mlp_data *data, const char *path,
                          mlp_error *error) {
    enum { MOST_OUTPUTS = 1 << 22 };
    const mlp_net_config *config = mlp_net_configuration(net);
    size_t cols = config->layers[config->depth - 1].units;
    size_t rows = mlp_min(data->rows, MOST_OUTPUTS / cols + 1);
    mlp_matrix outputs = {rows, cols, mlp_alloc(rows * cols, sizeof(double), error)};
    uint32_t *classes = mlp_alloc(rows, sizeof *classes, error);
    uint32_t *picks = mlp_alloc(rows, sizeof *picks, error);
    bool ok = outputs.values && classes && picks;
    csv file = {0};
    mlp_output_open(&file.out, path);
    put_header(&file, mlp_net_encoding(net), data->table, cols);
    for (size_t first = 0; ok && first < data->rows && !file.out.failure; first += rows) {
        mlp_data part = *data;
        part.rows = mlp_min(rows, data->rows - first);
        part.picks = picks;
        for (size_t i = 0; i < part.rows; i++)
            picks[i] = data->picks ? data->picks[first + i] : (uint32_t)(first + i);
        ok = put_predictions(&file, net, &part, outputs, classes, error);
    }
    free(outputs.values);
    free(classes);
    free(picks);
    return mlp_output_close(&file.out, ok, error);
}
