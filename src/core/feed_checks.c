/* Data that a net must refuse before it takes a step. */
#include "fail.h"
#include "feed.h"
#include "rows.h"

#include <math.h>

static bool check_number(const mlp_net *net, const char *name, size_t row, size_t column,
                         double value, mlp_error *error) {
    if (mlp_is_representable(net, value))
        return true;
    if (isfinite(value))
        return MLP_REFUSE(error, "%s[%zu,%zu] is %g, too large for float32; scale it down", name,
                          row + 1, column + 1, value);
    return MLP_REFUSE(error, "%s[%zu,%zu] is %s; give it a finite value or leave out row %zu", name,
                      row + 1, column + 1, isnan(value) ? "NaN" : "infinite", row + 1);
}

static bool check_input_shape(const mlp_feed *feed, mlp_error *error) {
    const mlp_data *data = &feed->data;
    size_t inputs = feed->net->config.inputs;
    if (data->features != inputs && data->schema)
        return MLP_REFUSE(error,
                          "the data has %zu inputs a row, but the net takes %zu; build it "
                          "as mlp.net{data.inputs, ...}",
                          data->features, inputs);
    if (data->features != inputs)
        return MLP_REFUSE(error,
                          "x is %zu×%zu, but the net takes %zu×%zu: a row for each sample, a "
                          "column for each input%s",
                          data->rows, data->features, data->rows, inputs,
                          data->rows == inputs ? "; its transpose x:t() would fit" : "");
    const mlp_schema *given = data->schema,
                     *known = feed->encoding ? &feed->encoding->schema : NULL;
    if (given && known && given->image_width && known->image_width &&
        given->image_width != known->image_width)
        return MLP_REFUSE(error, "these images are %zu×%zu, but the net was trained on %zu×%zu",
                          given->image_height, given->image_width, known->image_height,
                          known->image_width);
    return true;
}

bool mlp_check_inputs(const mlp_feed *feed, mlp_error *error) {
    const mlp_data *data = &feed->data;
    if (!check_input_shape(feed, error))
        return false;
    for (size_t row = 0; data->numbers && row < data->rows; row++) {
        const double *x = data->numbers + mlp_stored_row(data, row) * data->features;
        for (size_t j = 0; j < data->features; j++)
            if (!check_number(feed->net, "x", row, j, mlp_encode_cell(feed->encoding, j, x[j]),
                              error))
                return false;
        if (!mlp_keep_going(error))
            return false;
    }
    return true;
}

bool mlp_check_class_count(const mlp_feed *feed, mlp_error *error) {
    size_t classes = feed->encoding->schema.classes, outputs = mlp_output_layer(feed->net)->units;
    if (classes == 1)
        return MLP_REFUSE(error, "every row has the same label, so there is nothing to tell apart");
    return classes == outputs || (classes == 2 && outputs == 1) ||
           MLP_REFUSE(error,
                      "the data has %zu classes, but the net has %zu output%s; build it as "
                      "mlp.net{data.inputs, ..., data.outputs}",
                      classes, outputs, outputs == 1 ? "" : "s");
}

static bool check_labels(const mlp_feed *feed, mlp_error *error) {
    const mlp_schema *known = &feed->encoding->schema;
    for (size_t row = 0; row < feed->data.rows; row++)
        if (mlp_feed_class(feed, row) == known->classes)
            return MLP_REFUSE(error,
                              "row %zu has the label %.15g, which is none of the %zu that "
                              "the net was trained on (see net.labels)",
                              row + 1, *mlp_row_targets(&feed->data, row), known->classes);
    return true;
}

typedef struct {
    double low, high;
} range;

static range range_of(mlp_activation f) {
    switch (f) {
    case MLP_SIGMOID:
    case MLP_SOFTMAX: return (range){0, 1};
    case MLP_TANH: return (range){-1, 1};
    case MLP_RELU:
    case MLP_SOFTPLUS: return (range){0, INFINITY};
    case MLP_ELU: return (range){-1, INFINITY};
    case MLP_GELU: return (range){-0.17, INFINITY};
    case MLP_SILU: return (range){-0.2785, INFINITY};
    case MLP_LEAKY_RELU:
    case MLP_LINEAR: break;
    }
    return (range){-INFINITY, INFINITY};
}

static bool check_target_row(const mlp_feed *feed, size_t row, mlp_error *error) {
    mlp_activation f = mlp_output_layer(feed->net)->activation;
    const range reach = range_of(f);
    const double *y = mlp_row_targets(&feed->data, row);
    double sum = 0;
    for (size_t j = 0; j < feed->data.targets; j++) {
        if (!check_number(feed->net, "y", row, j, y[j], error))
            return false;
        bool is_low = y[j] < reach.low;
        if (is_low || y[j] > reach.high)
            return MLP_REFUSE(error,
                              "y[%zu,%zu] is %.15g, but a %s output never goes %s %g; scale "
                              "the targets into its range, or use output = \"linear\"",
                              row + 1, j + 1, y[j], mlp_activation_names[f],
                              is_low ? "below" : "above", is_low ? reach.low : reach.high);
        sum += y[j];
    }
    return f != MLP_SOFTMAX || fabs(sum - 1) <= 1e-6 ||
           MLP_REFUSE(error,
                      "row %zu of y sums to %.9g, but softmax outputs sum to 1; use one-hot "
                      "rows such as {0, 1, 0}, or output = \"sigmoid\" for independent labels",
                      row + 1, sum);
}

static bool check_target_shape(const mlp_feed *feed, mlp_error *error) {
    const mlp_data *data = &feed->data;
    size_t outputs = mlp_output_layer(feed->net)->units;
    const char *hint = data->targets == 1 ? "; give a target for each output, and write a class as "
                                            "a one-hot row such as {0, 1, 0}"
                                          : "";
    return data->targets == outputs ||
           MLP_REFUSE(error, "y is %zu×%zu, but the net's output is %zu×%zu%s", data->rows,
                      data->targets, data->rows, outputs, hint);
}

bool mlp_check_targets(const mlp_feed *feed, mlp_error *error) {
    if (feed->data.targets == 0)
        return MLP_REFUSE(error,
                          "this data has no targets, only the input columns x1 to x%zu; "
                          "read it with mlp.read(path, {labels = \"labels file\"})",
                          feed->data.features);
    if (feed->by_label)
        return mlp_check_class_count(feed, error) && check_labels(feed, error);
    if (feed->data.schema)
        return MLP_REFUSE(error, "this data has class labels, but the net was trained without");
    if (!check_target_shape(feed, error))
        return false;
    for (size_t row = 0; row < feed->data.rows; row++)
        if (!check_target_row(feed, row, error))
            return false;
    return true;
}
