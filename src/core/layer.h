/* What one layer does in a pass. Each piece of a product goes on to its activation or slope while
 * it is still in the cache. Denormals must be flushed. */
#ifndef MLP_LAYER_H
#define MLP_LAYER_H

#include "net_internal.h"

/* z and a from the input. `layer` is the net's own, or a copy with other buffers and no mask. */
mlp_status mlp_layer_forward(const mlp_net *net, const mlp_layer *layer, const void *input,
                             size_t rows);

/* da and delta of a layer of the latest pass, from the loss or the next layer. */
mlp_status mlp_layer_delta(const mlp_net *net, size_t l);

/* dW and db. With an update, they go into it and are not kept. */
mlp_status mlp_layer_gradients(const mlp_net *net, size_t l, const mlp_update *update);

#endif
