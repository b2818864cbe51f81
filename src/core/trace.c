#include "trace.h"

#include "alloc.h"

bool mlp_trace_open(mlp_trace *trace, mlp_error *error) {
    *trace = (mlp_trace){.stride = 1, .values = mlp_alloc(MLP_MAX_TRACE, sizeof(double), error)};
    return trace->values != NULL;
}

void mlp_trace_record(mlp_trace *trace, uint64_t iteration, double value) {
    uint64_t due = trace->first + trace->count * trace->stride;
    if (trace->count == 0 || iteration > due || iteration + trace->stride <= due)
        *trace = (mlp_trace){.first = iteration, .stride = 1, .values = trace->values};
    else if (iteration < due)
        return;
    if (trace->count == MLP_MAX_TRACE) {
        trace->count /= 2;
        trace->stride *= 2;
        for (size_t i = 0; i < trace->count; i++)
            trace->values[i] = trace->values[2 * i];
    }
    trace->values[trace->count++] = value;
}
