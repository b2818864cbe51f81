#ifndef MLP_TRACE_H
#define MLP_TRACE_H

#include "mlp/debugger.h"

/* Release it with free(trace->values). */
bool mlp_trace_open(mlp_trace *trace, mlp_error *error);

/* Keeps the value if the iteration is the trace's next. After a gap the trace starts again. */
void mlp_trace_record(mlp_trace *trace, uint64_t iteration, double value);

#endif
