/* Starting weights. They are drawn as doubles, so both types start from the same net. */
#include "fail.h"
#include "net_internal.h"
#include "portable_math.h"

#include <math.h>

enum { CHUNK = MLP_MOST_NORMALS };

static bool is_relu_like(mlp_activation f) {
    return mlp_activations[f].rectifies;
}

static mlp_init init_of_layer(const mlp_net *net, size_t l) {
    if (net->config.init != MLP_AUTO)
        return net->config.init;
    bool ends_relu_net =
        l > 1 && l == net->config.depth && is_relu_like(net->layers[l - 1].activation);
    return is_relu_like(net->layers[l].activation) || ends_relu_net ? MLP_HE : MLP_XAVIER;
}

static void draw_uniform(mlp_rng *rng, double low, double high, double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * mlp_rng_uniform(rng);
}

static void draw(mlp_rng *rng, mlp_init init, const mlp_layer *layer, double *values,
                 size_t count) {
    double xavier_bound = sqrt(6 / (double)(layer->inputs + layer->units));
    switch (init) {
    case MLP_HE: mlp_draw_normal(rng, sqrt(2 / (double)layer->inputs), values, count); break;
    case MLP_NORMAL: mlp_draw_normal(rng, 1, values, count); break;
    case MLP_UNIFORM01: draw_uniform(rng, 0, 1, values, count); break;
    case MLP_ZEROS: draw_uniform(rng, 0, 0, values, count); break;
    case MLP_AUTO:
    case MLP_XAVIER: draw_uniform(rng, -xavier_bound, xavier_bound, values, count); break;
    }
}

static bool fill(mlp_net *net, size_t l, mlp_rng *rng, size_t first, size_t total,
                 mlp_error *error) {
    for (size_t done = 0; done < total; done += CHUNK) {
        if (!mlp_keep_going(error))
            return false;
        double values[CHUNK];
        size_t count = mlp_min(total - done, CHUNK);
        draw(rng, init_of_layer(net, l), &net->layers[l], values, count);
        net->kernels->from_doubles(
            values, mlp_plane_at(net, net->state, MLP_PARAMETERS, first + done), count);
    }
    return true;
}

bool mlp_initialize_parameters(mlp_net *net, mlp_error *error) {
    bool draws_biases = net->config.init == MLP_UNIFORM01 && !net->config.no_bias;
    for (size_t l = 1; l <= net->config.depth; l++) {
        const mlp_layer *layer = &net->layers[l];
        mlp_rng rng = mlp_rng_stream(net->config.seed, MLP_FOR_WEIGHTS, l);
        if (!fill(net, l, &rng, layer->weights_at, layer->inputs * layer->units, error) ||
            !fill(net, l, &rng, layer->bias_at, draws_biases ? layer->units : 0, error))
            return false;
    }
    return true;
}
