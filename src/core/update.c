/* The last phase of an iteration: clip, apply the optimizer, and swap the two states. */
#include "phases.h"
#include "portable_math.h"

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

static mlp_status update_tensor(mlp_net *net, tensor t, mlp_update_job *job) {
    job->count = t.count;
    job->gradient = mlp_number_at(net->kernels, net->gradients, t.at);
    job->optimizer.weight_decay = t.is_bias ? 0 : net->config.optimizer.weight_decay;
    for (int plane = 0; plane < MLP_PLANES; plane++) {
        job->from[plane] = mlp_plane_at(net, net->state, plane, t.at);
        job->to[plane] = mlp_plane_at(net, net->spare, plane, t.at);
        if (t.frozen && job->to[plane])
            memcpy(job->to[plane], job->from[plane], t.count * net->kernels->size);
    }
    return t.frozen ? MLP_OK : mlp_compute_update(net->kernels, job);
}

mlp_status mlp_update_phase(mlp_net *net) {
    mlp_state *old = net->state, *new = net->spare;
    *new = *old;
    new->iteration++;
    mlp_update_job job = {
        .optimizer = net->config.optimizer,
        .gradient_scale = 1,
        .first = old->iteration == 0,
    };
    job.optimizer.lr = old->lr;
    if (job.optimizer.kind == MLP_ADAM || job.optimizer.kind == MLP_ADAMW)
        for (int i = 0; i < 2; i++)
            job.bias_corrections[i] = 1 - mlp_power(job.optimizer.betas[i], new->iteration);
    if (net->config.clip > 0) {
        double norm = mlp_gradient_norm(net);
        if (!isfinite(norm))
            return MLP_NOT_FINITE;
        job.gradient_scale = norm > net->config.clip ? net->config.clip / norm : 1;
    }
    for (size_t i = 0; i < tensor_count(net); i++) {
        mlp_status status = update_tensor(net, tensor_at(net, i), &job);
        if (status != MLP_OK)
            return status;
    }
    net->state = new;
    net->spare = old;
    net->revision++;
    return MLP_OK;
}
