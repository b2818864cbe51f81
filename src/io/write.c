/* Matrices and predictions as files. */
#include "alloc.h"
#include "binary.h"
#include "fail.h"
#include "mlp/file.h"
#include "mlp/predict.h"
#include "mlp/runtime.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

static void append_number(GString *out, double value) {
    char text[MLP_NUMBER_SIZE] = "NaN";
    if (!isnan(value))
        mlp_spell_number(value, text);
    g_string_append(out, text);
}

/* A spreadsheet runs a cell that starts with one of these; an apostrophe keeps it text. */
static void append_text(GString *out, const char *prefix, const char *text) {
    const char *start = *prefix ? prefix : text;
    bool is_formula = *start && strchr("=+-@\t\r", *start) && !mlp_is_any_number(start);
    bool needs_quotes = is_formula || strpbrk(text, ",;\t\"\r\n");
    g_string_append_printf(out, "%s%s%s", needs_quotes ? "\"" : "", is_formula ? "'" : "", prefix);
    for (; *text; text++)
        g_string_append_len(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    g_string_append(out, needs_quotes ? "\"," : ",");
}

static void end_line(GString *out) {
    out->str[out->len - 1] = '\n';
}

static bool write_and_free(const char *path, GString *out, mlp_error *error) {
    bool ok = mlp_write_file(path, out->str, out->len, error);
    g_string_free(out, TRUE);
    return ok;
}

static void append_row(GString *out, mlp_matrix m, size_t row) {
    for (size_t col = 0; col < m.cols; col++) {
        append_number(out, m.values[row * m.cols + col]);
        g_string_append_c(out, ',');
    }
    end_line(out);
}

static void append_npy(GString *out, mlp_matrix m) {
    enum { HEADER_BYTES = 118 }; /* the values then start at a multiple of 64 */
    g_string_append_len(out, "\x93NUMPY\1\0", 8);
    mlp_append_bits(out, HEADER_BYTES, 2);
    char *header = g_strdup_printf(
        "{'descr': '<f8', 'fortran_order': False, 'shape': (%zu, %zu), }", m.rows, m.cols);
    g_string_append_printf(out, "%-*s\n", HEADER_BYTES - 1, header);
    g_free(header);
    for (size_t i = 0; i < m.rows * m.cols; i++)
        mlp_append_number(out, m.values[i], sizeof(double));
}

bool mlp_matrix_save(mlp_matrix m, const char *path, mlp_error *error) {
    const char *extension = strrchr(path, '.');
    bool is_npy = extension && g_ascii_strcasecmp(extension, ".npy") == 0;
    if (!is_npy && !(extension && g_ascii_strcasecmp(extension, ".csv") == 0))
        return MLP_REFUSE(error, "cannot save a matrix as %s: the name must end in .csv or .npy",
                          path);
    GString *out = g_string_new(NULL);
    if (is_npy)
        append_npy(out, m);
    for (size_t row = 0; !is_npy && row < m.rows && !mlp_interrupted(); row++)
        append_row(out, m, row);
    if (mlp_keep_going(error))
        return write_and_free(path, out, error);
    g_string_free(out, TRUE);
    return false;
}

static bool identifies(const mlp_column *column) {
    return column->role == MLP_IGNORED;
}

static void append_header(GString *out, const mlp_encoding *encoding, const mlp_table *table,
                          size_t outputs) {
    const mlp_words *labels = mlp_encoding_labels(encoding);
    for (size_t col = 0; table && col < table->column_count; col++)
        if (identifies(&table->columns[col]))
            append_text(out, "", table->columns[col].name.text);
    for (size_t j = 0; j < (labels ? 1 : outputs); j++) {
        if (encoding)
            append_text(out, "", encoding->fields[encoding->feature_count + j].name.text);
        else
            g_string_append_printf(out, "y%zu,", j + 1);
    }
    for (size_t c = 0; labels && c < labels->count; c++)
        append_text(out, "probability ", labels->items[c].text);
    end_line(out);
}

static void append_identifiers(GString *out, const mlp_data *data, size_t row) {
    for (size_t col = 0; data->table && col < data->table->column_count; col++) {
        const mlp_column *column = &data->table->columns[col];
        if (!identifies(column))
            continue;
        double cell = mlp_data_cell(data, column->cells, row);
        char number[MLP_NUMBER_SIZE] = "";
        if (!isnan(cell) && !column->is_text)
            mlp_spell_number(cell, number);
        append_text(out, "",
                    column->is_text && !isnan(cell) ? column->values.items[(size_t)cell].text
                                                    : number);
    }
}

bool mlp_save_predictions(const mlp_net *net, const mlp_data *data, const char *path,
                          mlp_error *error) {
    const mlp_net_config *config = mlp_net_configuration(net);
    const mlp_words *labels = mlp_encoding_labels(mlp_net_encoding(net));
    mlp_matrix outputs = {data->rows, config->layers[config->depth - 1].units, NULL};
    outputs.values = mlp_alloc(outputs.rows * outputs.cols, sizeof(double), error);
    uint32_t *classes = mlp_alloc(data->rows, sizeof *classes, error);
    bool ok = outputs.values && classes && mlp_net_predict(net, data, outputs, error) &&
              (!labels || mlp_net_classify(net, data, classes, error));
    GString *out = g_string_new(NULL);
    append_header(out, mlp_net_encoding(net), data->table, outputs.cols);
    for (size_t row = 0; ok && row < data->rows; row++) {
        append_identifiers(out, data, row);
        if (labels)
            append_text(out, "", labels->items[classes[row]].text);
        if (labels && outputs.cols == 1) {
            append_number(out, 1 - outputs.values[row]);
            g_string_append_c(out, ',');
        }
        append_row(out, outputs, row);
        ok = mlp_keep_going(error);
    }
    free(outputs.values);
    free(classes);
    if (ok)
        return write_and_free(path, out, error);
    g_string_free(out, TRUE);
    return false;
}
