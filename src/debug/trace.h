/* The values of probes over the iterations of a timeline. A trace never has a gap: one that has
 * fallen behind waits for a replay of the iteration that it needs next. */
#ifndef MLP_TRACE_H
#define MLP_TRACE_H

#include "mlp/debugger.h"

enum { MLP_MAX_TRACES = 48 }; /* the oldest gives way, and can be replayed again */

typedef struct {
    uint64_t first; /* the timeline's first update */
    size_t count;
    struct {
        mlp_probe probe;
        mlp_trace trace;
    } items[MLP_MAX_TRACES];
} mlp_traces;

/* Finds the probe's trace, or starts it. */
mlp_trace *mlp_trace_of(mlp_traces *traces, mlp_probe probe, mlp_error *error);
void mlp_traces_free(mlp_traces *traces);

/* Called after each update. */
void mlp_traces_record(mlp_traces *traces, const mlp_net *net);

void mlp_traces_restart(mlp_traces *traces, uint64_t first);
void mlp_traces_forget_after(mlp_traces *traces, uint64_t iteration);

static inline uint64_t mlp_trace_due(const mlp_trace *trace) {
    return trace->first + trace->count * trace->stride;
}

/* The trace without the values after that iteration. */
mlp_trace mlp_trace_until(const mlp_trace *trace, uint64_t iteration);

#endif
