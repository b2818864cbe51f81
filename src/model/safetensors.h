/* The safetensors container: the length of a JSON header, that header, and the tensors' bytes. */
#ifndef MLP_SAFETENSORS_H
#define MLP_SAFETENSORS_H

#include "binary.h"
#include "net_internal.h"

#include <jansson.h>

enum { MLP_MOST_HEADER_BYTES = 100000000 };

typedef struct {
    const char *name;
    mlp_binary_type type;
    size_t dimensions, rows, cols; /* a vector is one column */
    size_t begin, end;             /* in the data */
} mlp_tensor;

typedef struct {
    uint8_t *bytes;
    const uint8_t *data;
    size_t data_size;
    json_t *header, *metadata; /* the second may be NULL */
    size_t count;
    mlp_tensor *tensors; /* in the order of their bytes */
} mlp_archive;

/* Messages do not name the file. It needs closing even if this fails. */
bool mlp_archive_open(mlp_archive *archive, mlp_source *source, mlp_error *error);
void mlp_archive_close(mlp_archive *archive);

/* Copies a tensor in PyTorch's layout, outputs × inputs, into a plane of the net. */
bool mlp_take_tensor(const mlp_archive *archive, const mlp_tensor *tensor, mlp_net *net, int plane,
                     size_t layer, bool is_bias, mlp_error *error);

mlp_net *mlp_net_of_state_dict(const mlp_archive *archive, mlp_error *error);

#endif
