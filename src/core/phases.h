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

/* How much of an iteration is still there after it. One that keeps less must be followed by one
 * that keeps everything before anyone can look. */
typedef enum {
    MLP_KEEP_EVERYTHING,
    MLP_KEEP_OLD_STATE, /* but not dW and db */
    MLP_KEEP_NOTHING,   /* it updates in place, and if it fails the net goes back to the spare state
                         */
} mlp_keep;

/* All phases of a new pass, with the same bits but sooner. The caller has flushed denormals. */
bool mlp_run_iteration(mlp_net *net, mlp_keep keep, mlp_error *error);

/* Whether the kernels take the pass in one call. */
static inline bool mlp_is_tiny(const mlp_net *net) {
    return net->pass.rows <= net->most_tiny_rows;
}

/* Whether keeping less saves any time. */
static inline bool mlp_can_keep_less(const mlp_net *net) {
    return net->updates_plainly && !mlp_is_tiny(net);
}

/* Up to `count` more iterations on the rows of a tiny pass, with the loss of each. It stops before
 * one that overflows and returns how many it did; mlp_run_iteration must follow. */
size_t mlp_repeat_tiny_iteration(mlp_net *net, size_t count, double *losses);

/* Says which number of the failed phase is not finite, and the likely cause. */
void mlp_explain_divergence(const mlp_net *net, mlp_phase phase, mlp_error *error);

#endif
