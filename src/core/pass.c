/* The buffers of a pass. They only grow, so training allocates nothing after its first batch. */
#include "net_internal.h"

#include <stdlib.h>

/* Hands out aligned pieces of a block, or with no block only measures them. */
typedef struct {
    char *block;
    size_t used;
} carver;

static void carve(carver *from, size_t bytes, void **piece) {
    if (from->block)
        *piece = from->block + from->used;
    from->used += mlp_round_up(bytes, MLP_ALIGNMENT);
}

static size_t carve_buffers(mlp_net *net, size_t rows, void *block) {
    carver from = {block, 0};
    const size_t column = rows * net->kernels->size;
    void *row_weights = net->pass.row_weights;
    carve(&from, rows * sizeof(double), &row_weights);
    net->pass.row_weights = row_weights;
    carve(&from, column * mlp_output_layer(net)->units, &net->pass.y);
    carve(&from, column * net->config.inputs, &net->layers[0].a);
    for (size_t l = 1; l <= net->config.depth; l++) {
        mlp_layer *layer = &net->layers[l];
        size_t bytes = column * layer->units;
        carve(&from, bytes, &layer->z);
        carve(&from, bytes, &layer->a);
        carve(&from, bytes, &layer->da);
        carve(&from, bytes, &layer->delta);
        if (net->config.dropout > 0 && l < net->config.depth) {
            carve(&from, bytes, &layer->mask);
            carve(&from, bytes, &layer->undropped);
        } else {
            layer->undropped = layer->a;
        }
    }
    return from.used;
}

bool mlp_pass_begin(mlp_net *net, size_t rows, mlp_error *error) {
    mlp_pass *pass = &net->pass;
    if (rows > pass->capacity) {
        void *block = mlp_alloc(carve_buffers(net, rows, NULL), 1, error);
        if (!block)
            return false;
        free(pass->block);
        pass->block = block;
        pass->bytes = carve_buffers(net, rows, block);
        pass->capacity = rows;
    }
    mlp_pass_drop(net);
    pass->rows = rows;
    return true;
}

void mlp_pass_drop(mlp_net *net) {
    mlp_pass *pass = &net->pass;
    pass->rows = pass->phases_done = 0;
    pass->has_targets = pass->has_weights = pass->failed = false;
    pass->serial++;
}
