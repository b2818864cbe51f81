#include "update.h"

#include <math.h>
#include <string.h>

/* One W or b. */
typedef struct {
    size_t at, count;
    bool frozen, is_bias;
} tensor;

static size_t tensor_count(const mlp_net *net) {
    return net->config.depth * (net->config.no_bias ? 1 : 2);
}

static tensor tensor_at(const mlp_net *net, size_t index) {
    size_t i = net->config.no_bias ? index : index / 2;
    const mlp_layer *layer = &net->layers[i + 1];
    if (net->config.no_bias || index % 2 == 0)
        return (tensor){layer->weights_at, layer->inputs * layer->units,
                        net->config.layers[i].frozen_weights, false};
    return (tensor){layer->bias_at, layer->units, net->config.layers[i].frozen_bias, true};
}

double mlp_gradient_norm(const mlp_net *net) {
    double squares = 0;
    for (size_t i = 0; i < tensor_count(net); i++) {
        tensor t = tensor_at(net, i);
        if (!t.frozen)
            squares += net->kernels->sum_of_squares(
                mlp_number_at(net->kernels, net->gradients, t.at), t.count);
    }
    return sqrt(squares);
}

typedef struct {
    const mlp_net *net;
    mlp_update_target target;
    double scale; /* from clipping */
} tensor_job;

static bool update_piece(const void *context, mlp_piece piece) {
    const tensor_job *job = context;
    const mlp_kernels *kernels = job->net->kernels;
    mlp_update_target target = job->target;
    target.at += piece.col;
    return kernels->update(target, mlp_number_at(kernels, job->net->gradients, target.at),
                           job->scale, piece.cols);
}

static mlp_status update_tensor(const mlp_net *net, tensor t, const mlp_update *update,
                                double scale) {
    enum { COST = 24 };
    tensor_job job = {net, {update, t.at, !t.is_bias}, scale};
    if (!t.frozen)
        return mlp_compute(&(mlp_work){update_piece, &job, 1, t.count, COST, MLP_ALIGNMENT});
    for (int plane = 0; plane < MLP_PLANES; plane++)
        if (update->from[plane])
            memcpy(mlp_plane_at(net, net->spare, plane, t.at),
                   mlp_plane_at(net, net->state, plane, t.at), t.count * net->kernels->size);
    return MLP_OK;
}

mlp_status mlp_update_phase(mlp_net *net) {
    mlp_update update;
    mlp_next_update(net, &update);
    double norm = net->config.clip > 0 ? mlp_gradient_norm(net) : 0;
    if (!isfinite(norm))
        return MLP_NOT_FINITE;
    double scale = norm > net->config.clip ? net->config.clip / norm : 1;
    for (size_t i = 0; i < tensor_count(net); i++) {
        mlp_status status = update_tensor(net, tensor_at(net, i), &update, scale);
        if (status != MLP_OK)
            return status;
    }
    mlp_commit_update(net);
    return MLP_OK;
}
