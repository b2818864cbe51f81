/* The one engine: an iteration is a list of phases, and net->pass.phases_done is the cursor. */
#ifndef MLP_PHASES_H
#define MLP_PHASES_H

#include "net_internal.h"

/* Where the cursor stands once that phase is done. */
static inline size_t mlp_after_loss(const mlp_net *net) {
    return net->config.depth + 1;
}

static inline size_t mlp_after_backward(const mlp_net *net, size_t layer) {
    return mlp_phase_count(net) - layer;
}

/* The phase that runs when `cursor` phases of the next iteration are done. */
mlp_phase mlp_phase_at(const mlp_net *net, size_t cursor);

/* Runs phases until the cursor is at `end`. The pass must hold the input, and the targets too
 * for the loss. A failure leaves the net's state as it was. */
bool mlp_run_phases(mlp_net *net, size_t end, mlp_error *error);

/* z = input·W + b for layer l, on any buffers. */
mlp_status mlp_weigh_inputs(const mlp_net *net, size_t l, const void *input, size_t rows, void *z);

double mlp_gradient_norm(const mlp_net *net);
mlp_status mlp_update_phase(mlp_net *net);

/* Says which number of the failed phase is not finite, and the likely cause. */
void mlp_explain_divergence(const mlp_net *net, mlp_phase phase, mlp_error *error);

#endif
