/* A set of texts that keeps the order in which they came. Start from {0}. GLib's tables would end
 * the process when memory runs out, and this one grows with the file. */
#ifndef MLP_SPELLINGS_H
#define MLP_SPELLINGS_H

#include "mlp/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t place, first_line;
    char text[];
} mlp_spelling;

typedef struct {
    size_t count, capacity;
    mlp_spelling **all; /* by place */
    uint32_t *slots;    /* 2 × capacity, by hash: a place + 1, or 0 */
} mlp_spellings;

/* Adds the text unless it is there already. NULL for want of memory. */
const mlp_spelling *mlp_spellings_add(mlp_spellings *set, const char *text, size_t line,
                                      mlp_error *error);
void mlp_spellings_free(mlp_spellings *set);

#endif
