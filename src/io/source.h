/* The bytes of a file or a pipe, unzipped if they are gzipped. */
#ifndef MLP_SOURCE_H
#define MLP_SOURCE_H

#include "mlp/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <zlib.h>

typedef struct {
    const char *path; /* not owned */
    gzFile file;
} mlp_source;

bool mlp_source_open(mlp_source *source, const char *path, mlp_error *error);
void mlp_source_close(mlp_source *source);

/* `*got` is less than `size` only at the end. */
bool mlp_source_read(mlp_source *source, void *bytes, size_t size, size_t *got, mlp_error *error);

#endif
