#include "phases.h"

#include "fail.h"
#include "mlp/runtime.h"
#include "rng.h"

#include <math.h>

mlp_phase mlp_phase_at(const mlp_net *net, size_t cursor) {
    uint64_t iteration = net->state->iteration + 1;
    size_t depth = net->config.depth;
    if (cursor < depth)
        return (mlp_phase){iteration, MLP_FORWARD, cursor + 1};
    if (cursor == depth)
        return (mlp_phase){iteration, MLP_FIND_LOSS, 0};
    if (cursor <= 2 * depth)
        return (mlp_phase){iteration, MLP_BACKWARD, 2 * depth + 1 - cursor};
    return (mlp_phase){iteration, MLP_UPDATE, 0};
}

static const void *parameters(const mlp_net *net, size_t index) {
    return mlp_number_at(net->kernels, net->state->planes, index);
}

mlp_status mlp_weigh_inputs(const mlp_net *net, size_t l, const void *input, size_t rows, void *z) {
    const mlp_layer *layer = &net->layers[l];
    mlp_product job = {
        .rows = rows,
        .cols = layer->units,
        .depth = layer->inputs,
        .left = {input, layer->inputs, 1},
        .right = {parameters(net, layer->weights_at), layer->units, 1},
        .bias = net->config.no_bias ? NULL : parameters(net, layer->bias_at),
        .out = z,
        .out_row_step = layer->units,
    };
    return mlp_compute_product(net->kernels, &job);
}

static mlp_status forward(mlp_net *net, size_t l) {
    const mlp_layer *layer = &net->layers[l];
    size_t rows = net->pass.rows;
    mlp_status status = mlp_weigh_inputs(net, l, net->layers[l - 1].a, rows, layer->z);
    if (status == MLP_INTERRUPTED)
        return status;
    net->kernels->activate(layer->activation, layer->z, layer->undropped, rows, layer->units);
    if (layer->mask) {
        mlp_rng rng = mlp_rng_stream(net->config.seed, MLP_FOR_DROPOUT, net->state->iteration);
        size_t count = rows * layer->units;
        net->kernels->dropout_mask(mlp_mix(rng.state, l), net->config.dropout, layer->mask, count);
        net->kernels->multiply(layer->undropped, layer->mask, layer->a, count);
    }
    return status;
}

/* Cross-entropy skips ∂loss/∂a, which can overflow, and gives the output's delta at once. */
static mlp_status find_loss(mlp_net *net) {
    const mlp_layer *output = mlp_output_layer(net);
    mlp_loss_job job = {
        .loss = net->config.loss,
        .output = output->activation,
        .rows = net->pass.rows,
        .cols = output->units,
        .z = output->z,
        .a = output->a,
        .y = net->pass.y,
        .row_weights = net->pass.has_weights ? net->pass.row_weights : NULL,
        .gradient = net->config.loss == MLP_CROSS_ENTROPY ? output->delta : output->da,
    };
    net->pass.loss_sum = net->kernels->loss(&job, 0);
    return isfinite(net->pass.loss_sum) ? MLP_OK : MLP_NOT_FINITE;
}

/* An interruption outranks a number that is not finite, since it leaves buffers unwritten. */
static mlp_status worse(mlp_status a, mlp_status b) {
    return a == MLP_INTERRUPTED || b == MLP_OK ? a : b;
}

/* da = (the next layer's delta)·Wᵀ, then delta = da ⊙ mask ⊙ f'(z). */
static mlp_status find_delta(mlp_net *net, size_t l) {
    const mlp_layer *layer = &net->layers[l];
    size_t rows = net->pass.rows;
    mlp_status status = MLP_OK;
    if (l < net->config.depth) {
        const mlp_layer *next = layer + 1;
        mlp_product job = {
            .rows = rows,
            .cols = layer->units,
            .depth = next->units,
            .left = {next->delta, next->units, 1},
            .right = {parameters(net, next->weights_at), 1, next->units},
            .out = layer->da,
            .out_row_step = layer->units,
        };
        status = mlp_compute_product(net->kernels, &job);
    } else if (net->config.loss == MLP_CROSS_ENTROPY) {
        return MLP_OK;
    }
    if (layer->mask)
        net->kernels->multiply(layer->da, layer->mask, layer->delta, rows * layer->units);
    net->kernels->differentiate(layer->activation, layer->z, layer->undropped,
                                layer->mask ? layer->delta : layer->da, layer->delta, rows,
                                layer->units);
    return status;
}

/* dW = aᵀ·delta. A bias is a weight whose input is always 1, so db is the same product. */
static mlp_status backward(mlp_net *net, size_t l) {
    static const float ONE_32 = 1;
    static const double ONE_64 = 1;
    const mlp_layer *layer = &net->layers[l];
    mlp_status status = find_delta(net, l);
    mlp_product job = {
        .rows = layer->inputs,
        .cols = layer->units,
        .depth = net->pass.rows,
        .left = {net->layers[l - 1].a, 1, layer->inputs},
        .right = {layer->delta, layer->units, 1},
        .out = mlp_number_at(net->kernels, net->gradients, layer->weights_at),
        .out_row_step = layer->units,
    };
    status = worse(status, mlp_compute_product(net->kernels, &job));
    if (net->config.no_bias)
        return status;
    job.rows = 1;
    job.left =
        (mlp_operand){net->config.dtype == MLP_FLOAT32 ? (const void *)&ONE_32 : &ONE_64, 0, 0};
    job.out = mlp_number_at(net->kernels, net->gradients, layer->bias_at);
    return worse(status, mlp_compute_product(net->kernels, &job));
}

static mlp_status run_phase(mlp_net *net, mlp_phase phase) {
    switch (phase.kind) {
    case MLP_FORWARD: return forward(net, phase.layer);
    case MLP_FIND_LOSS: return find_loss(net);
    case MLP_BACKWARD: return backward(net, phase.layer);
    case MLP_UPDATE: break;
    }
    return mlp_update_phase(net);
}

bool mlp_run_phases(mlp_net *net, size_t end, mlp_error *error) {
    mlp_pass *pass = &net->pass;
    mlp_phase phase = {0};
    mlp_status status = MLP_OK;
    mlp_float_mode mode = mlp_flush_denormals();
    while (status == MLP_OK && pass->phases_done < end) {
        phase = mlp_phase_at(net, pass->phases_done);
        pass->failed_at = pass->phases_done;
        status = mlp_interrupted() ? MLP_INTERRUPTED : run_phase(net, phase);
        /* The numbers of a phase that overflowed stay on view; a failed update has none. */
        if (status == MLP_OK || (status == MLP_NOT_FINITE && phase.kind != MLP_UPDATE))
            pass->phases_done++;
    }
    mlp_restore_float_mode(mode);
    if (status == MLP_INTERRUPTED)
        return MLP_FAIL(error, status, "interrupted");
    if (status == MLP_NOT_FINITE) {
        pass->failed = true;
        mlp_explain_divergence(net, phase, error);
    }
    return status == MLP_OK;
}
