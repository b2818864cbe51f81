/* Bytes that grow at the end. After one addition has failed, the later ones do nothing, so a caller
 * may check only once. Start from {0}, and release it with free(bytes). */
#ifndef MLP_BUFFER_H
#define MLP_BUFFER_H

#include "mlp/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *bytes;
    size_t size, capacity;
    bool has_failed; /* and the error of that addition has been filled */
} mlp_buffer;

/* Room for so many more bytes, which `size` does not count yet. NULL on failure. */
void *mlp_buffer_reserve(mlp_buffer *buffer, size_t more, mlp_error *error);

bool mlp_buffer_add(mlp_buffer *buffer, const void *bytes, size_t size, mlp_error *error);

#endif
