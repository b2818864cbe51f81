/* The arrays of IDX, .npy and safetensors files. */
#ifndef MLP_BINARY_H
#define MLP_BINARY_H

#include "draft.h"

typedef struct {
    char kind; /* as in NumPy: 'u', 'i' or 'f'; and 'B' for bfloat16 */
    uint8_t size;
    bool is_big_endian;
} mlp_binary_type;

uint64_t mlp_decode_bits(const uint8_t *bytes, size_t size, bool is_big_endian);
double mlp_decode(mlp_binary_type type, const uint8_t *bytes);

/* Appends the low bytes of `bits`, the least first. */
void mlp_append_bits(GString *out, uint64_t bits, size_t size);
/* As a little-endian float or double. */
void mlp_append_number(GString *out, double value, size_t size);

/* Reads the values that end the file. The first size counts the rows. */
bool mlp_read_array(mlp_source *source, mlp_binary_type type, const double *sizes,
                    size_t dimensions, mlp_block *block, mlp_error *error);

#endif
