/* Training one phase at a time, with the same batches and the same bits as the trainer. */
#ifndef MLP_DEBUGGER_H
#define MLP_DEBUGGER_H

#include "mlp/train.h"

typedef struct mlp_debugger mlp_debugger;

/* The net and the cells behind the data must outlive the debugger. */
mlp_debugger *mlp_debugger_new(mlp_net *net, const mlp_data *data, mlp_batching batching,
                               mlp_error *error);
void mlp_debugger_free(mlp_debugger *debugger);

/* The phase that runs next. An iteration starts again, on the same rows, if anything else has
 * used or changed the net since its last phase. */
mlp_phase mlp_debugger_position(const mlp_debugger *debugger);

bool mlp_debugger_next(mlp_debugger *debugger, mlp_error *error);

/* Finishes iterations and counts `*remaining` down. Returns at 0, or after about a tenth of a
 * second so that the caller can show progress. */
bool mlp_debugger_run(mlp_debugger *debugger, uint64_t *remaining, mlp_error *error);

/* Values at the iterations first, first + stride, ... The stride doubles whenever the trace
 * would pass MLP_MAX_TRACE values. */
#define MLP_MAX_TRACE 131072
typedef struct {
    uint64_t first, stride;
    size_t count;
    double *values;
} mlp_trace;

const mlp_trace *mlp_debugger_losses(const mlp_debugger *debugger);

#endif
