#include "mlp/debugger.h"

#include "batches.h"
#include "phases.h"
#include "trace.h"

#include <stdlib.h>

struct mlp_debugger {
    mlp_net *net;
    mlp_batches batches;
    uint64_t serial; /* of the pass that the debugger began */
    mlp_trace losses;
};

mlp_debugger *mlp_debugger_new(mlp_net *net, const mlp_data *data, mlp_batching batching,
                               mlp_error *error) {
    mlp_debugger *debugger = mlp_alloc_zeroed(1, sizeof *debugger, error);
    if (!debugger)
        return NULL;
    debugger->net = net;
    if (!mlp_batches_open(&debugger->batches, net, data, batching, error) ||
        !mlp_trace_open(&debugger->losses, error)) {
        mlp_debugger_free(debugger);
        return NULL;
    }
    mlp_feed_give_encoding(&debugger->batches.feed, net);
    return debugger;
}

void mlp_debugger_free(mlp_debugger *debugger) {
    if (!debugger)
        return;
    mlp_batches_close(&debugger->batches);
    free(debugger->losses.values);
    free(debugger);
}

static size_t cursor(const mlp_debugger *debugger) {
    const mlp_pass *pass = &debugger->net->pass;
    bool goes_on = pass->serial == debugger->serial && !pass->failed;
    return goes_on ? pass->phases_done % mlp_phase_count(debugger->net) : 0;
}

mlp_phase mlp_debugger_position(const mlp_debugger *debugger) {
    return mlp_phase_at(debugger->net, cursor(debugger));
}

static bool run_until(mlp_debugger *debugger, size_t end, mlp_error *error) {
    mlp_net *net = debugger->net;
    if (cursor(debugger) == 0 && !mlp_batches_load(&debugger->batches, net, error))
        return false;
    debugger->serial = net->pass.serial;
    if (!mlp_run_phases(net, end, error))
        return false;
    if (end == mlp_phase_count(net)) {
        mlp_batches_advance(&debugger->batches, net);
        mlp_trace_record(&debugger->losses, net->state->iteration,
                         net->pass.loss_sum / (double)net->pass.rows);
    }
    return true;
}

bool mlp_debugger_next(mlp_debugger *debugger, mlp_error *error) {
    return run_until(debugger, cursor(debugger) + 1, error);
}

bool mlp_debugger_run(mlp_debugger *debugger, uint64_t *remaining, mlp_error *error) {
    while (*remaining > 0) {
        if (!run_until(debugger, mlp_phase_count(debugger->net), error))
            return false;
        --*remaining;
        if (mlp_batches_tick(&debugger->batches))
            break;
    }
    return true;
}

const mlp_trace *mlp_debugger_losses(const mlp_debugger *debugger) {
    return &debugger->losses;
}
