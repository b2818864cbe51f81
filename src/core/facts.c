#include "facts.h"

#include <math.h>

#define ACTIVATION(enumerator, name, function, slope, ...) [enumerator] = {__VA_ARGS__},
const mlp_activation_facts mlp_activations[] = {
    [MLP_SOFTMAX] = {.low = 0, .high = 1, .flat_from = INFINITY, .onnx = "Softmax"},
    MLP_ACTIVATIONS(ACTIVATION)};

#define OPTIMIZER(enumerator, name, rule, ...) [enumerator] = {__VA_ARGS__},
const mlp_optimizer_facts mlp_optimizers[] = {MLP_OPTIMIZERS(OPTIMIZER)};
