#include "phases.h"

#include "fail.h"
#include "layer.h"
#include "mlp/runtime.h"
#include "update.h"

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

/* Cross-entropy skips ∂loss/∂a, which can overflow, and gives the output's delta at once. */
static mlp_loss_job loss_job(const mlp_net *net) {
    const mlp_layer *output = mlp_output_layer(net);
    return (mlp_loss_job){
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
}

static mlp_status find_loss(mlp_net *net) {
    mlp_loss_job job = loss_job(net);
    net->pass.loss_sum = net->kernels->loss(&job, 0);
    return isfinite(net->pass.loss_sum) ? MLP_OK : MLP_NOT_FINITE;
}

/* An interruption outranks a number that is not finite, since it leaves buffers unwritten. */
static mlp_status backward(const mlp_net *net, size_t l) {
    mlp_status first = mlp_layer_delta(net, l), second = mlp_layer_gradients(net, l, NULL);
    return first == MLP_INTERRUPTED || second == MLP_OK ? first : second;
}

static mlp_status forward(const mlp_net *net, size_t l) {
    return mlp_layer_forward(net, &net->layers[l], net->layers[l - 1].a, net->pass.rows);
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

/* An initializer would clear the job first, which shows at this size. */
static inline void describe_iteration(const mlp_net *net, mlp_iteration *job) {
    job->layers = net->layers;
    job->depth = net->config.depth;
    job->has_bias = !net->config.no_bias;
    job->loss = loss_job(net);
    job->gradients = net->gradients;
}

static inline bool iterate_in_one_call(mlp_net *net, mlp_iteration *job) {
    mlp_next_update(net, &job->update);
    net->pass.loss_sum = net->kernels->iterate(job);
    return isfinite(net->pass.loss_sum);
}

size_t mlp_repeat_tiny_iteration(mlp_net *net, size_t count, double *losses) {
    mlp_iteration job;
    describe_iteration(net, &job);
    size_t done = 0;
    for (; done < count && iterate_in_one_call(net, &job); done++) {
        mlp_commit_update(net);
        losses[done] = net->pass.loss_sum / (double)net->pass.rows;
    }
    return done;
}

/* A layer's delta goes back through its weights before they change. */
static bool iterate_with_fused_update(mlp_net *net, bool is_in_place) {
    mlp_update update;
    mlp_next_update(net, &update);
    for (int plane = 0; is_in_place && plane < MLP_PLANES; plane++)
        update.to[plane] = mlp_plane_at(net, net->state, plane, 0);
    bool ok = true;
    for (size_t l = 1; ok && l <= net->config.depth; l++)
        ok = forward(net, l) == MLP_OK;
    ok = ok && find_loss(net) == MLP_OK && mlp_layer_delta(net, net->config.depth) == MLP_OK;
    for (size_t l = net->config.depth; ok && l > 0; l--)
        ok = (l == 1 || mlp_layer_delta(net, l - 1) == MLP_OK) &&
             mlp_layer_gradients(net, l, &update) == MLP_OK;
    return ok;
}

static bool iterate_in_place(mlp_net *net, mlp_error *error) {
    if (mlp_interrupted() || !iterate_with_fused_update(net, true)) {
        mlp_restore_state(net, net->spare);
        return mlp_keep_going(error) && MLP_FAIL(error, MLP_NOT_FINITE, "a number is not finite");
    }
    net->state->iteration++;
    net->revision++;
    return true;
}

/* The other short cuts write only the spare state, so after any trouble the phases can start over
 * and say what it is. */
bool mlp_run_iteration(mlp_net *net, mlp_keep keep, mlp_error *error) {
    if (keep == MLP_KEEP_NOTHING)
        return iterate_in_place(net, error);
    bool is_done = false;
    if (keep == MLP_KEEP_OLD_STATE) {
        is_done = !mlp_interrupted() && iterate_with_fused_update(net, false);
    } else if (mlp_is_tiny(net) && !mlp_interrupted()) {
        mlp_iteration job;
        describe_iteration(net, &job);
        is_done = iterate_in_one_call(net, &job);
    }
    if (!is_done)
        return mlp_run_phases(net, mlp_phase_count(net), error);
    mlp_commit_update(net);
    net->pass.phases_done = mlp_phase_count(net);
    return true;
}
