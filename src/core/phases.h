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

/* All phases of a new pass, with the same bits but sooner, for a caller that has flushed denormals.
 * Without `keeps_gradients`, dW and db are not valid afterwards, so that caller must run another
 * iteration before anyone can look. */
bool mlp_run_iteration(mlp_net *net, bool keeps_gradients, mlp_error *error);

/* Says which number of the failed phase is not finite, and the likely cause. */
void mlp_explain_divergence(const mlp_net *net, mlp_phase phase, mlp_error *error);

#endif
