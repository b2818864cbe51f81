#include "batches.h"

#include "fail.h"
#include "mlp/runtime.h"
#include "rng.h"
#include "rows.h"

#include <stdlib.h>

bool mlp_batches_open(mlp_batches *batches, const mlp_net *net, const mlp_data *data,
                      mlp_batching batching, mlp_error *error) {
    *batches = (mlp_batches){
        .batch_rows = mlp_min(batching.rows, data->rows),
        .order_epoch = UINT64_MAX,
        .last_tick = mlp_clock(),
    };
    if (!mlp_feed_open(&batches->feed, net, data, MLP_FEED_TRAINING, NULL, error))
        return false;
    if (batching.rows == 0)
        return MLP_REFUSE(error, "a batch needs at least one row");
    /* Within one batch the order changes only the rounding, so the rows stay as they were given. */
    bool shuffles = batching.shuffle && batching.rows < data->rows;
    batches->source = mlp_mix(mlp_data_fingerprint(data), shuffles);
    if (shuffles)
        batches->order = mlp_alloc(data->rows, sizeof *batches->order, error);
    return !shuffles || batches->order;
}

void mlp_batches_close(mlp_batches *batches) {
    mlp_feed_close(&batches->feed);
    free(batches->order);
}

/* An epoch that was left unfinished on other rows is not continued on these. */
static mlp_place current_place(const mlp_batches *batches, const mlp_net *net) {
    mlp_place place = net->state->place;
    if (place.source == batches->source && place.row < batches->feed.data.rows)
        return place;
    return (mlp_place){.epoch = place.epoch + (place.row > 0), .source = batches->source};
}

bool mlp_batches_load(mlp_batches *batches, mlp_net *net, uint64_t *serial, mlp_error *error) {
    size_t rows = batches->feed.data.rows;
    mlp_place place = batches->place = current_place(batches, net);
    if (batches->batch_rows == rows && net->pass.rows > 0 && *serial == net->pass.serial) {
        net->pass.phases_done = 0;
        net->pass.failed = false;
        return true;
    }
    if (batches->order && batches->order_epoch != place.epoch) {
        for (size_t row = 0; row < rows; row++)
            batches->order[row] = (uint32_t)row;
        mlp_rng rng = mlp_rng_stream(net->config.seed, MLP_FOR_SHUFFLE, place.epoch);
        mlp_rng_shuffle(&rng, batches->order, rows);
        batches->order_epoch = place.epoch;
    }
    mlp_batch batch = {batches->order, place.row, mlp_min(batches->batch_rows, rows - place.row)};
    if (!mlp_feed_load(&batches->feed, batch, net, error))
        return false;
    *serial = net->pass.serial;
    return true;
}

mlp_place mlp_batches_advance(mlp_batches *batches, mlp_net *net) {
    enum { OVERHEAD = 1000 }; /* of an iteration, in multiply-adds */
    mlp_place place = current_place(batches, net);
    place.row += net->pass.rows;
    place.loss_sum += net->pass.loss_sum;
    net->state->place = place;
    if (place.row == batches->feed.data.rows)
        net->state->place = (mlp_place){.epoch = place.epoch + 1, .source = batches->source};
    batches->work += net->pass.rows * (net->parameter_count + OVERHEAD);
    return place;
}

bool mlp_batches_tick(mlp_batches *batches) {
    enum { WORK_BETWEEN_READINGS = 1 << 20 };
    if (batches->work < WORK_BETWEEN_READINGS)
        return false;
    batches->work = 0;
    double now = mlp_clock();
    if (now - batches->last_tick < 0.1)
        return false;
    batches->last_tick = now;
    return true;
}
