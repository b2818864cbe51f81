#include "mlp/examine.h"

#include "feed.h"
#include "phases.h"
#include "quantity_internal.h"

#include <math.h>

typedef struct {
    mlp_net *engine; /* a copy in the net's own type, with its gradients */
    mlp_net *exact;  /* in float64, with the same rows loaded */
    mlp_gradcheck *result;
} check;

/* A hash of which side of its kink each z, or each error of mae, is on. */
static uint64_t sides_of_kinks(const mlp_net *net) {
    uint64_t hash = 0;
    for (size_t l = 1; l <= net->config.depth; l++) {
        const mlp_layer *layer = &net->layers[l];
        const double *z = layer->z, *a = layer->a, *y = net->pass.y;
        bool is_kinked = layer->activation == MLP_RELU || layer->activation == MLP_LEAKY_RELU;
        bool has_mae = l == net->config.depth && net->config.loss == MLP_MAE;
        for (size_t i = 0; (is_kinked || has_mae) && i < net->pass.rows * layer->units; i++)
            hash =
                hash * 0x100000001b3U + (is_kinked && z[i] > 0 ? 2 : 0) + (has_mae && a[i] > y[i]);
    }
    return hash;
}

static bool find_loss(mlp_net *net, double *loss, uint64_t *sides, mlp_error *error) {
    net->pass.phases_done = 0;
    if (!mlp_run_phases(net, mlp_after_loss(net), error))
        return false;
    *loss = net->pass.loss_sum / (double)net->pass.rows;
    *sides = sides_of_kinks(net);
    return true;
}

/* NaN if the two sides lie across a kink. */
static bool central_difference(mlp_net *net, double *parameter, double step, double *difference,
                               mlp_error *error) {
    const double value = *parameter, high = value + step, low = value - step;
    double above = 0, below = 0;
    uint64_t sides_above = 0, sides_below = 0;
    *parameter = high;
    bool ok = find_loss(net, &above, &sides_above, error);
    *parameter = low;
    ok = ok && find_loss(net, &below, &sides_below, error);
    *parameter = value;
    *difference = sides_above == sides_below ? (above - below) / (high - low) : NAN;
    return ok;
}

static double largest_element(const mlp_net *net, mlp_quantity quantity) {
    mlp_matrix shape = mlp_shape_with_rows(net, quantity.kind, quantity.layer, net->pass.rows);
    double largest = 0;
    for (size_t i = 0; i < shape.rows * shape.cols; i++) {
        double size = fabs(mlp_element(net, quantity, i));
        largest = size > largest ? size : largest;
    }
    return largest;
}

static bool check_tensor(check *c, mlp_quantity quantity, mlp_error *error) {
    const mlp_layer *layer = &c->exact->layers[quantity.layer];
    bool is_bias = quantity.kind == MLP_Q_DB;
    size_t count = layer->units * (is_bias ? 1 : layer->inputs),
           samples = mlp_min(count, MLP_GRADCHECK_ELEMENTS);
    double *parameters = mlp_plane_at(c->exact, c->exact->state, MLP_PARAMETERS,
                                      is_bias ? layer->bias_at : layer->weights_at);
    /* The step moves z by about 1e-5, and the loss's rounding is magnified by its inverse. */
    double inputs =
        is_bias ? 1
                : fmax(1, largest_element(c->engine,
                                          (mlp_quantity){MLP_Q_A, quantity.layer - 1, false}));
    double loss = mlp_element(c->engine, (mlp_quantity){.kind = MLP_Q_LOSS}, 0);
    double scale = largest_element(c->engine, quantity) + 1e-3 * inputs * fabs(loss) + 1e-4;
    for (size_t sample = 0; sample < samples; sample++) {
        size_t i = sample * count / samples;
        double difference, gradient = mlp_element(c->engine, quantity, i);
        if (!central_difference(c->exact, &parameters[i],
                                fmax(1e-5 / inputs, 1e-9 * fabs(parameters[i])), &difference,
                                error))
            return false;
        mlp_gradcheck *r = c->result;
        r->at_kinks += isnan(difference) ? 1 : 0;
        r->compared += isnan(difference) ? 0 : 1;
        if (fabs(gradient - difference) / scale >= r->error) {
            r->error = fabs(gradient - difference) / scale;
            r->quantity = quantity;
            r->row = i / layer->units + 1;
            r->col = i % layer->units + 1;
            r->gradient = gradient;
            r->difference = difference;
        }
    }
    return true;
}

static bool load_rows(check *c, const mlp_data *data, mlp_error *error) {
    mlp_feed feed;
    mlp_batch batch = {.count = mlp_min(data->rows, MLP_GRADCHECK_ROWS)};
    bool ok = mlp_feed_open(&feed, c->engine, data, MLP_FEED_TRAINING, NULL, error) &&
              mlp_feed_load(&feed, batch, c->engine, error);
    feed.net = c->exact;
    ok = ok && mlp_feed_load(&feed, batch, c->exact, error);
    mlp_feed_close(&feed);
    return ok;
}

bool mlp_net_gradcheck(const mlp_net *net, const mlp_data *data, mlp_gradcheck *result,
                       mlp_error *error) {
    *result = (mlp_gradcheck){.tolerance = net->config.dtype == MLP_FLOAT32 ? 1e-3 : 1e-5};
    check c = {mlp_net_copy(net, error), mlp_net_in_float64(net, net->config.dropout, error),
               result};
    bool ok = c.engine && c.exact && load_rows(&c, data, error) &&
              mlp_run_phases(c.engine, mlp_after_backward(net, 1), error);
    for (size_t l = 1; ok && l <= net->config.depth; l++)
        ok = check_tensor(&c, (mlp_quantity){MLP_Q_DW, l, false}, error) &&
             (net->config.no_bias || check_tensor(&c, (mlp_quantity){MLP_Q_DB, l, false}, error));
    result->ok = result->error <= result->tolerance;
    mlp_net_free(c.engine);
    mlp_net_free(c.exact);
    return ok;
}
