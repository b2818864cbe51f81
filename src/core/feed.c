#include "feed.h"

#include "fail.h"
#include "rows.h"

#include <stdlib.h>
#include <string.h>

static bool has_labels(const mlp_encoding *encoding) {
    return encoding && encoding->schema.classes > 0;
}

/* Scaling that is learned later than the weights would change what they mean. */
static bool make_encoding(mlp_feed *feed, mlp_feed_use use, mlp_error *error) {
    bool is_new = feed->net->state->iteration == 0;
    if (!is_new && feed->data.schema->image_width)
        return MLP_REFUSE(error, "this net was trained on matrices, so it does not know how to "
                                 "scale images; train a new net on the data set");
    feed->own_encoding = mlp_encoding_new(&feed->data, is_new && use == MLP_FEED_TRAINING, error);
    feed->encoding = feed->own_encoding;
    return feed->encoding != NULL;
}

bool mlp_feed_open(mlp_feed *feed, const mlp_net *net, const mlp_data *data, mlp_feed_use use,
                   const mlp_encoding *encoding, mlp_error *error) {
    *feed = (mlp_feed){.net = net, .data = *data, .encoding = encoding ? encoding : net->encoding};
    if (data->rows == 0 || data->rows > MLP_MAX_ELEMENTS)
        return MLP_REFUSE(error, "data must have 1 to %d rows, not %zu", MLP_MAX_ELEMENTS,
                          data->rows);
    if (!feed->encoding && data->schema && !make_encoding(feed, use, error))
        return false;
    feed->by_label = has_labels(feed->encoding) && data->targets == 1;
    return (!(use & MLP_FEED_INPUTS) || mlp_check_inputs(feed, error)) &&
           (!(use & MLP_FEED_TARGETS) || mlp_check_targets(feed, error));
}

void mlp_feed_close(mlp_feed *feed) {
    free(feed->own_encoding);
    feed->own_encoding = NULL;
}

void mlp_feed_give_encoding(mlp_feed *feed, mlp_net *net) {
    if (feed->own_encoding) {
        net->encoding = feed->own_encoding;
        feed->own_encoding = NULL;
    }
}

static size_t row_of(mlp_batch batch, size_t i) {
    return batch.order ? batch.order[batch.first + i] : batch.first + i;
}

void mlp_feed_inputs(const mlp_feed *feed, mlp_batch batch, void *x) {
    const mlp_kernels *kernels = feed->net->kernels;
    for (size_t i = 0; i < batch.count; i++)
        mlp_encode_row(feed->encoding, kernels, &feed->data, row_of(batch, i),
                       mlp_number_at(kernels, x, i * feed->data.features));
}

void mlp_feed_targets(const mlp_feed *feed, mlp_batch batch, void *y, double *row_weights) {
    const mlp_kernels *kernels = feed->net->kernels;
    size_t outputs = mlp_output_layer(feed->net)->units;
    if (feed->by_label)
        memset(y, 0, batch.count * outputs * kernels->size);
    for (size_t i = 0; i < batch.count; i++) {
        size_t row = row_of(batch, i);
        void *out = mlp_number_at(kernels, y, i * outputs);
        if (!feed->by_label)
            kernels->from_doubles(mlp_row_targets(&feed->data, row), out, outputs);
        else if (outputs == 1)
            mlp_set_number(kernels, out, 0, (double)mlp_feed_class(feed, row));
        else
            mlp_set_number(kernels, out, mlp_feed_class(feed, row), 1);
        if (feed->class_weights)
            row_weights[i] = feed->class_weights[mlp_feed_class(feed, row)];
    }
}

bool mlp_feed_load(const mlp_feed *feed, mlp_batch batch, mlp_net *net, mlp_error *error) {
    if (!mlp_pass_begin(net, batch.count, error))
        return false;
    mlp_feed_inputs(feed, batch, net->layers[0].a);
    if (feed->data.targets > 0) {
        mlp_feed_targets(feed, batch, net->pass.y, net->pass.row_weights);
        net->pass.has_targets = true;
        net->pass.has_weights = feed->class_weights != NULL;
    }
    return true;
}

size_t mlp_feed_classes(const mlp_feed *feed) {
    const mlp_layer *output = mlp_output_layer(feed->net);
    if (has_labels(feed->encoding))
        return feed->encoding->schema.classes;
    return output->activation == MLP_SOFTMAX ? output->units : mlp_data_classes(&feed->data);
}

size_t mlp_feed_class(const mlp_feed *feed, size_t row) {
    if (feed->by_label)
        return mlp_find_label(&feed->encoding->schema, *mlp_row_targets(&feed->data, row));
    return mlp_data_class(&feed->data, row);
}

double mlp_feed_label(const mlp_feed *feed, size_t class_index) {
    if (has_labels(feed->encoding))
        return feed->encoding->schema.labels[class_index];
    return (double)class_index + (mlp_output_layer(feed->net)->units > 1);
}
