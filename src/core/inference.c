#include "inference.h"

#include "fail.h"
#include "mlp/predict.h"
#include "phases.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CHUNK_ROWS = 384, CHUNK_NUMBERS = 1 << 20 };

typedef struct {
    void *z, *a, *y, *gradient;
    double row_weights[CHUNK_ROWS];
} buffers;

static bool refuse_overflow(const mlp_net *net, size_t layer, mlp_error *error) {
    return MLP_FAIL(error, MLP_NOT_FINITE,
                    "the values of layer %zu overflow with the weights of iteration %" PRIu64
                    "; scale the data down or, if training diverged, use a lower learning rate",
                    layer, net->state->iteration);
}

static bool forward(const mlp_feed *feed, mlp_batch batch, buffers *b, mlp_error *error) {
    const mlp_net *net = feed->net;
    mlp_feed_inputs(feed, batch, b->a);
    for (size_t l = 1; l <= net->config.depth; l++) {
        mlp_status status = mlp_weigh_inputs(net, l, b->a, batch.count, b->z);
        if (status == MLP_NOT_FINITE)
            return refuse_overflow(net, l, error);
        if (status == MLP_INTERRUPTED)
            return MLP_FAIL(error, status, "interrupted");
        const mlp_layer *layer = &net->layers[l];
        net->kernels->activate(layer->activation, b->z, b->a, batch.count, layer->units);
    }
    return mlp_keep_going(error);
}

static double add_loss(const mlp_feed *feed, mlp_batch batch, buffers *b, double sum) {
    const mlp_layer *output = mlp_output_layer(feed->net);
    mlp_feed_targets(feed, batch, b->y, b->row_weights);
    mlp_loss_job job = {
        .loss = feed->net->config.loss,
        .output = output->activation,
        .rows = batch.count,
        .cols = output->units,
        .z = b->z,
        .a = b->a,
        .y = b->y,
        .row_weights = feed->class_weights ? b->row_weights : NULL,
        .gradient = b->gradient,
    };
    return feed->net->kernels->loss(&job, sum);
}

bool mlp_infer(const mlp_feed *feed, mlp_chunk_reader *read, void *context, double *loss,
               mlp_error *error) {
    const mlp_net *net = feed->net;
    size_t widest = 1, rows = feed->data.rows;
    for (size_t l = 0; l <= net->config.depth; l++)
        widest = mlp_max(widest, net->layers[l].units);
    size_t chunk_rows = mlp_min(mlp_min(rows, CHUNK_ROWS), CHUNK_NUMBERS / widest + 1);
    size_t bytes = mlp_round_up(chunk_rows * widest * net->kernels->size, MLP_ALIGNMENT);
    char *block = mlp_alloc(4, bytes, error);
    if (!block)
        return false;
    buffers b = {
        .z = block, .a = block + bytes, .y = block + 2 * bytes, .gradient = block + 3 * bytes};

    bool ok = true;
    double sum = 0;
    mlp_float_mode mode = mlp_flush_denormals();
    for (size_t first = 0; ok && first < rows; first += chunk_rows) {
        mlp_batch batch = {.first = first, .count = mlp_min(rows - first, chunk_rows)};
        ok = forward(feed, batch, &b, error);
        if (ok && loss)
            sum = add_loss(feed, batch, &b, sum);
        if (ok && read)
            read(context, feed, (mlp_chunk){first, batch.count, b.z, b.a});
    }
    mlp_restore_float_mode(mode);
    free(block);
    if (loss)
        *loss = sum / (double)rows;
    return ok && (isfinite(sum) || refuse_overflow(net, net->config.depth, error));
}

/* Outputs that have saturated to the same number are told apart by z. */
size_t mlp_predicted_class(const mlp_net *net, mlp_chunk chunk, size_t row) {
    const mlp_kernels *kernels = net->kernels;
    size_t outputs = mlp_output_layer(net)->units, first = row * outputs, best = first;
    if (outputs == 1)
        return mlp_number(kernels, chunk.a, first) > 0.5;
    for (size_t i = first + 1; i < first + outputs; i++) {
        double lead = mlp_number(kernels, chunk.a, i) - mlp_number(kernels, chunk.a, best);
        if (lead > 0 ||
            (lead == 0 && mlp_number(kernels, chunk.z, i) > mlp_number(kernels, chunk.z, best)))
            best = i;
    }
    return best - first;
}

static void copy_outputs(void *context, const mlp_feed *feed, mlp_chunk chunk) {
    const mlp_matrix *out = context;
    double *values = out->values + chunk.first * out->cols;
    feed->net->kernels->to_doubles(chunk.a, values, chunk.rows * out->cols);
    for (size_t i = 0;
         feed->encoding && !mlp_encoding_labels(feed->encoding) && i < chunk.rows * out->cols; i++)
        values[i] = mlp_unscaled(feed->encoding, i % out->cols, values[i]);
}

bool mlp_net_predict(const mlp_net *net, const mlp_data *data, mlp_matrix out, mlp_error *error) {
    mlp_feed feed;
    bool ok = mlp_feed_open(&feed, net, data, MLP_FEED_INPUTS, NULL, error) &&
              (!feed.own_encoding || mlp_check_output_width(net, feed.encoding, error)) &&
              mlp_infer(&feed, copy_outputs, &out, NULL, error);
    mlp_feed_close(&feed);
    return ok;
}

static void copy_classes(void *context, const mlp_feed *feed, mlp_chunk chunk) {
    uint32_t *classes = context;
    for (size_t row = 0; row < chunk.rows; row++)
        classes[chunk.first + row] = (uint32_t)mlp_predicted_class(feed->net, chunk, row);
}

static bool check_classifies(const mlp_feed *feed, mlp_error *error) {
    const mlp_layer *output = mlp_output_layer(feed->net);
    if (mlp_encoding_labels(feed->encoding))
        return mlp_check_output_width(feed->net, feed->encoding, error);
    if (feed->encoding && feed->encoding->target_count > 0)
        return MLP_REFUSE(error, "this net predicts numbers, not classes; use net:predict, or read "
                                 "the data with task = \"classification\"");
    return output->units > 1 || output->activation == MLP_SIGMOID ||
           MLP_REFUSE(error,
                      "a single %s output is a number, not a class; use net:predict, or "
                      "build the net with output = \"sigmoid\"",
                      mlp_activation_names[output->activation]);
}

bool mlp_net_classify(const mlp_net *net, const mlp_data *data, uint32_t *classes,
                      mlp_error *error) {
    mlp_feed feed;
    bool ok = mlp_feed_open(&feed, net, data, MLP_FEED_INPUTS, NULL, error) &&
              check_classifies(&feed, error) &&
              mlp_infer(&feed, copy_classes, classes, NULL, error);
    mlp_feed_close(&feed);
    return ok;
}
