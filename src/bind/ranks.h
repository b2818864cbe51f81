/* What a host needs to run under an MPI launcher. */
#ifndef MLP_RANKS_H
#define MLP_RANKS_H

#include "mlp/error.h"

#include <stdbool.h>

/* A launcher has started this process as one of several, and it has not joined them yet. */
bool bind_is_launched(void);

/* Loads the MPI part and starts it. It is ended when the process exits. All ranks but the first
 * lose their output from here on. */
bool bind_join_ranks(mlp_error *error);
bool bind_has_ranks(void);

#endif
