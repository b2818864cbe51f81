#include "layer.h"

#include "rng.h"

typedef struct {
    const mlp_net *net;
    const mlp_layer *layer;
    mlp_product product;
} layer_job;

static void *number_at(const layer_job *job, const void *array, size_t index) {
    return mlp_number_at(job->net->kernels, array, index);
}

static const void *parameters(const mlp_net *net, size_t index) {
    return mlp_number_at(net->kernels, net->state->planes, index);
}

static mlp_status compute(const layer_job *job, bool (*run)(const void *, mlp_piece)) {
    mlp_work work = mlp_product_work(job->net->kernels, &job->product, run, job);
    if (job->layer->activation == MLP_SOFTMAX && job->product.out == job->layer->z)
        work.col_grain = work.cols;
    return mlp_compute(&work);
}

/* Calls `step` on each stretch of the piece that lies together in memory. */
static void by_stretches(const layer_job *job, mlp_piece piece,
                         void (*step)(const layer_job *job, size_t at, size_t rows, size_t cols)) {
    size_t units = job->layer->units, rows = piece.cols == units ? piece.rows : 1;
    for (size_t row = piece.row; row < piece.row + piece.rows; row += rows)
        step(job, row * units + piece.col, rows, piece.cols);
}

static void activate(const layer_job *job, size_t at, size_t rows, size_t cols) {
    const mlp_net *net = job->net;
    const mlp_layer *layer = job->layer;
    void *undropped = number_at(job, layer->undropped, at);
    net->kernels->activate(layer->activation, number_at(job, layer->z, at), undropped, rows, cols);
    if (!layer->mask)
        return;
    mlp_rng rng = mlp_rng_stream(net->config.seed, MLP_FOR_DROPOUT, net->state->iteration);
    void *mask = number_at(job, layer->mask, at);
    net->kernels->dropout_mask(mlp_mix(rng.state, (size_t)(layer - net->layers)), at,
                               net->config.dropout, mask, rows * cols);
    net->kernels->multiply(undropped, mask, number_at(job, layer->a, at), rows * cols);
}

static bool forward_piece(const void *context, mlp_piece piece) {
    const layer_job *job = context;
    bool is_finite = mlp_multiply_piece(job->net->kernels, &job->product, piece);
    by_stretches(job, piece, activate);
    return is_finite;
}

mlp_status mlp_layer_forward(const mlp_net *net, const mlp_layer *layer, const void *input,
                             size_t rows) {
    mlp_product product = {
        .rows = rows,
        .cols = layer->units,
        .depth = layer->inputs,
        .left = {input, layer->inputs, 1},
        .right = {parameters(net, layer->weights_at), layer->units, 1},
        .bias = net->config.no_bias ? NULL : parameters(net, layer->bias_at),
        .out = layer->z,
        .out_row_step = layer->units,
    };
    return compute(&(layer_job){net, layer, product}, forward_piece);
}

/* delta = da ⊙ mask ⊙ f'(z) */
static void differentiate(const layer_job *job, size_t at, size_t rows, size_t cols) {
    const mlp_kernels *kernels = job->net->kernels;
    const mlp_layer *layer = job->layer;
    void *da = number_at(job, layer->da, at), *delta = number_at(job, layer->delta, at);
    if (layer->mask)
        kernels->multiply(da, number_at(job, layer->mask, at), delta, rows * cols);
    kernels->differentiate(layer->activation, number_at(job, layer->z, at),
                           number_at(job, layer->undropped, at), layer->mask ? delta : da, delta,
                           rows, cols);
}

static bool delta_piece(const void *context, mlp_piece piece) {
    const layer_job *job = context;
    bool is_finite = mlp_multiply_piece(job->net->kernels, &job->product, piece);
    by_stretches(job, piece, differentiate);
    return is_finite;
}

/* da = (the next layer's delta)·Wᵀ. Cross-entropy has given the output's delta already. */
mlp_status mlp_layer_delta(const mlp_net *net, size_t l) {
    const mlp_layer *layer = &net->layers[l], *next = layer + 1;
    if (l == net->config.depth) {
        if (net->config.loss != MLP_CROSS_ENTROPY)
            differentiate(&(layer_job){.net = net, .layer = layer}, 0, net->pass.rows,
                          layer->units);
        return MLP_OK;
    }
    mlp_product product = {
        .rows = net->pass.rows,
        .cols = layer->units,
        .depth = next->units,
        .left = {next->delta, next->units, 1},
        .right = {parameters(net, next->weights_at), 1, next->units},
        .out = layer->da,
        .out_row_step = layer->units,
    };
    return compute(&(layer_job){net, layer, product}, delta_piece);
}

/* A bias is a weight whose input is always 1, so db is one more row of the same product. */
static bool gradient_piece(const void *context, mlp_piece piece) {
    static const float ONE_32 = 1;
    static const double ONE_64 = 1;
    const layer_job *job = context;
    const mlp_net *net = job->net;
    bool is_finite = mlp_multiply_piece(net->kernels, &job->product, piece);
    if (net->config.no_bias || piece.row > 0)
        return is_finite;
    mlp_product bias = job->product;
    bias.left =
        (mlp_operand){net->config.dtype == MLP_FLOAT32 ? (const void *)&ONE_32 : &ONE_64, 0, 0};
    bias.out = number_at(job, net->gradients, job->layer->bias_at);
    bias.target = (mlp_update_target){bias.target.update, job->layer->bias_at, .decays = false};
    piece.rows = 1;
    return mlp_multiply_piece(net->kernels, &bias, piece) && is_finite;
}

/* dW = aᵀ·delta */
mlp_status mlp_layer_gradients(const mlp_net *net, size_t l, const mlp_update *update) {
    const mlp_layer *layer = &net->layers[l];
    mlp_product product = {
        .rows = layer->inputs,
        .cols = layer->units,
        .depth = net->pass.rows,
        .left = {layer[-1].a, 1, layer->inputs},
        .right = {layer->delta, layer->units, 1},
        .out = mlp_number_at(net->kernels, net->gradients, layer->weights_at),
        .out_row_step = layer->units,
        .target = {update, layer->weights_at, .decays = true},
    };
    return compute(&(layer_job){net, layer, product}, gradient_piece);
}
