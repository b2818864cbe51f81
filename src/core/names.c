#include "mlp/quantity.h"
#include "mlp/train.h"

const char *const mlp_dtype_names[] = {"float64", "float32", NULL};

const char *const mlp_activation_names[] = {
    "sigmoid", "tanh",     "relu",   "leaky_relu", "elu", "gelu",
    "silu",    "softplus", "linear", "softmax",    NULL,
};

const char *const mlp_loss_names[] = {"mse", "half_sse", "mae", "huber", "cross_entropy", NULL};

const char *const mlp_optimizer_names[] = {
    "sgd", "adam", "adamw", "rmsprop", "adagrad", "rprop", NULL,
};

const char *const mlp_init_names[] = {"auto", "xavier", "he", "normal", "zeros", "uniform01", NULL};

const char *const mlp_phase_names[] = {"forward", "loss", "backward", "update", NULL};

const char *const mlp_stop_names[] = {"epochs", "patience", "target", "callback", NULL};

const char *const mlp_quantity_names[] = {
    "W",     "b",  "mW", "mb", "vW",   "vb",        "a",          "z",  "mask",      "slope", "da",
    "delta", "dW", "db", "y",  "loss", "grad_norm", "row_weight", "lr", "iteration", NULL,
};
