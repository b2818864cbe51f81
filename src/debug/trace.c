#include "trace.h"

#include "conditions.h"

#include <stdlib.h>
#include <string.h>

static bool is_same(mlp_probe a, mlp_probe b) {
    return a.quantity.kind == b.quantity.kind && a.quantity.layer == b.quantity.layer &&
           a.row == b.row && a.col == b.col;
}

mlp_trace *mlp_trace_of(mlp_traces *traces, mlp_probe probe, mlp_error *error) {
    for (size_t i = 0; i < traces->count; i++)
        if (is_same(traces->items[i].probe, probe))
            return &traces->items[i].trace;
    double *values = mlp_alloc(MLP_MAX_TRACE, sizeof *values, error);
    if (!values)
        return NULL;
    if (traces->count == MLP_MAX_TRACES) {
        free(traces->items[0].trace.values);
        memmove(traces->items, traces->items + 1, --traces->count * sizeof *traces->items);
    }
    traces->items[traces->count].probe = probe;
    traces->items[traces->count].trace = (mlp_trace){traces->first, 1, 0, values};
    return &traces->items[traces->count++].trace;
}

void mlp_traces_free(mlp_traces *traces) {
    for (size_t i = 0; i < traces->count; i++)
        free(traces->items[i].trace.values);
}

static void append(mlp_trace *trace, double value) {
    if (trace->count == MLP_MAX_TRACE) {
        trace->count /= 2;
        trace->stride *= 2;
        for (size_t i = 0; i < trace->count; i++)
            trace->values[i] = trace->values[2 * i];
    }
    trace->values[trace->count++] = value;
}

void mlp_traces_record(mlp_traces *traces, const mlp_net *net) {
    for (size_t i = 0; i < traces->count; i++)
        if (mlp_trace_due(&traces->items[i].trace) == net->state->iteration)
            append(&traces->items[i].trace, mlp_probe_value(net, traces->items[i].probe));
}

void mlp_traces_restart(mlp_traces *traces, uint64_t first) {
    traces->first = first;
    for (size_t i = 0; i < traces->count; i++)
        traces->items[i].trace = (mlp_trace){first, 1, 0, traces->items[i].trace.values};
}

mlp_trace mlp_trace_until(const mlp_trace *trace, uint64_t iteration) {
    mlp_trace part = *trace;
    part.count = iteration < part.first
                     ? 0
                     : mlp_min(part.count, (iteration - part.first) / part.stride + 1);
    return part;
}

void mlp_traces_forget_after(mlp_traces *traces, uint64_t iteration) {
    for (size_t i = 0; i < traces->count; i++)
        traces->items[i].trace = mlp_trace_until(&traces->items[i].trace, iteration);
}
