/* Probes and breakpoint conditions, on a net whose latest pass is complete. */
#ifndef MLP_CONDITIONS_H
#define MLP_CONDITIONS_H

#include "mlp/debugger.h"
#include "net_internal.h"

/* The element, or the norm of several. NaN for a row that this batch lacks. */
double mlp_probe_value(const mlp_net *net, mlp_probe probe);

/* For each hidden unit, how many of the latest rows it was flat on. */
typedef struct {
    size_t *rows; /* NULL until a condition needs it */
    size_t units;
    uint64_t revision; /* of the net when it was counted; after any other change, counts restart */
} mlp_flat_runs;

/* Sets run->met, and the place, for the first of its conditions that holds. */
bool mlp_test_conditions(const mlp_net *net, mlp_run *run, mlp_flat_runs *flat, size_t epoch_rows,
                         mlp_error *error);

#endif
