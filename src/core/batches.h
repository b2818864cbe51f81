/* Epochs of mini-batches, for the trainer and the debugger alike. Which rows come next follows
 * from the net's state alone. */
#ifndef MLP_BATCHES_H
#define MLP_BATCHES_H

#include "feed.h"
#include "mlp/train.h"

typedef struct {
    mlp_feed feed;
    size_t batch_rows;
    uint64_t source;      /* see mlp_place */
    uint32_t *order;      /* the shuffle of `order_epoch`, or NULL without shuffling */
    uint64_t order_epoch; /* UINT64_MAX before the first */
    mlp_place place;      /* of the latest batch */
    size_t work;          /* since the clock was last read */
    double last_tick;
} mlp_batches;

/* They need closing even if this fails. */
bool mlp_batches_open(mlp_batches *batches, const mlp_net *net, const mlp_data *data,
                      mlp_batching batching, mlp_error *error);
void mlp_batches_close(mlp_batches *batches);

/* Starts a pass on the next batch, and sets `*serial` to that pass's. If the net still has the pass
 * with the serial that is given, a batch of all rows is already there. */
bool mlp_batches_load(mlp_batches *batches, mlp_net *net, uint64_t *serial, mlp_error *error);

/* After that pass's update: moves past its rows, and gives the place as it stood with them, before
 * any step into the next epoch. */
mlp_place mlp_batches_advance(mlp_batches *batches, mlp_net *net);

/* True about ten times a second. It reads the clock only after enough work. */
bool mlp_batches_tick(mlp_batches *batches);

#endif
