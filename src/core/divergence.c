/* The message for a number that stopped being finite. */
#include "fail.h"
#include "phases.h"
#include "update.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const mlp_net *net;
    char text[300];
} finding;

/* Describes the first number that is not finite, if there is one. */
static bool scan(finding *found, const char *name, size_t l, const void *values, size_t rows,
                 const char *row_word) {
    size_t cols = found->net->layers[l].units;
    for (size_t i = 0; values && i < rows * cols; i++) {
        double value = mlp_number(found->net->kernels, values, i);
        if (isfinite(value))
            continue;
        size_t row = i / cols + 1, unit = i % cols + 1;
        char source[40] = "";
        if (row_word)
            snprintf(source, sizeof source, ", %s %zu", row_word, row);
        snprintf(found->text, sizeof found->text, "%s%zu[%zu,%zu] (layer %zu, unit %zu%s) is %s",
                 name, l, row, unit, l, unit, source, isnan(value) ? "NaN" : "infinite");
        return true;
    }
    return false;
}

static bool scan_plane(finding *found, const char *const names[2], size_t l, const void *plane) {
    const mlp_net *net = found->net;
    const mlp_layer *layer = &net->layers[l];
    return plane && (scan(found, names[0], l, mlp_number_at(net->kernels, plane, layer->weights_at),
                          layer->inputs, "input") ||
                     scan(found, names[1], l, mlp_number_at(net->kernels, plane, layer->bias_at),
                          net->config.no_bias ? 0 : 1, NULL));
}

static void scan_update(finding *found) {
    static const char *const NAMES[MLP_PLANES][2] = {
        {"the new W", "the new b"}, {"the new mW", "the new mb"}, {"the new vW", "the new vb"}};
    const mlp_net *net = found->net;
    snprintf(found->text, sizeof found->text, "the norm of all layers' gradients is infinite");
    if (net->config.clip > 0 && !isfinite(mlp_gradient_norm(net)))
        return;
    for (size_t l = 1; l <= net->config.depth; l++)
        for (int plane = 0; plane < MLP_PLANES; plane++)
            if (scan_plane(found, NAMES[plane], l, mlp_plane_at(net, net->spare, plane, 0)))
                return;
}

/* For an overflow in a sum over rows: the element that gave most to it. */
static void blame_largest(finding *found, size_t l, const char *name, const void *values,
                          const void *minus) {
    const mlp_net *net = found->net;
    size_t cols = net->layers[l].units, worst = 0, length = strlen(found->text);
    double largest = 0;
    for (size_t i = 0; i < net->pass.rows * cols; i++) {
        double size = fabs(mlp_number(net->kernels, values, i) -
                           (minus ? mlp_number(net->kernels, minus, i) : 0));
        worst = size > largest ? i : worst;
        largest = size > largest ? size : largest;
    }
    snprintf(found->text + length, sizeof found->text - length,
             "; the largest %s, of size %.3g, is in layer %zu, unit %zu, row %zu", name, largest, l,
             worst % cols + 1, worst / cols + 1);
}

static void locate(finding *found, mlp_phase phase) {
    static const char *const GRADIENTS[2] = {"dW", "db"};
    const mlp_net *net = found->net;
    const mlp_layer *layer = &net->layers[phase.layer], *output = mlp_output_layer(net);
    switch (phase.kind) {
    case MLP_FORWARD: scan(found, "z", phase.layer, layer->z, net->pass.rows, "row"); break;
    case MLP_FIND_LOSS:
        snprintf(found->text, sizeof found->text, "the loss is not finite");
        if (net->config.loss == MLP_CROSS_ENTROPY)
            blame_largest(found, net->config.depth, "z", output->z, NULL);
        else
            blame_largest(found, net->config.depth, "error", output->a, net->pass.y);
        break;
    case MLP_BACKWARD:
        if (!scan(found, "delta", phase.layer, layer->delta, net->pass.rows, "row") &&
            scan_plane(found, GRADIENTS, phase.layer, net->gradients))
            blame_largest(found, phase.layer, "delta", layer->delta, NULL);
        break;
    case MLP_UPDATE: scan_update(found); break;
    }
}

static double largest_size(const mlp_net *net, const void *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) { /* fmax here crashes GCC 12 for aarch64 */
        double size = fabs(mlp_number(net->kernels, values, i));
        largest = size > largest ? size : largest;
    }
    return largest;
}

void mlp_explain_divergence(const mlp_net *net, mlp_phase phase, mlp_error *error) {
    finding found = {net, "a number is not finite"};
    locate(&found, phase);

    const mlp_pass *pass = &net->pass;
    size_t targets = pass->has_targets ? pass->rows * mlp_output_layer(net)->units : 0;
    double largest = fmax(largest_size(net, net->layers[0].a, pass->rows * net->config.inputs),
                          largest_size(net, pass->y, targets));
    char cause[200], scaling[100] = "";
    if (phase.iteration == 1 && phase.kind != MLP_UPDATE)
        snprintf(cause, sizeof cause,
                 "Nothing has been learned yet, so the data or the starting "
                 "weights are too large.");
    else
        snprintf(cause, sizeof cause,
                 "The learning rate is probably too high: start again with a "
                 "lower one, such as lr = %g, or add clip = 1.",
                 net->state->lr / 10);
    if (largest > 100)
        snprintf(scaling, sizeof scaling, " The data reach %.3g; scale them to about 1.", largest);
    mlp_describe_failure(error, MLP_NOT_FINITE,
                         "diverged in iteration %" PRIu64 ", in the %s phase"
                         ": %s. %s%s The weights are still finite.",
                         phase.iteration, mlp_phase_names[phase.kind], found.text, cause, scaling);
}
