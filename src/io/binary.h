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

/* Writes the low `size` bytes of `bits`, the least first. */
static inline void mlp_encode_bits(uint8_t *bytes, uint64_t bits, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(bits >> 8 * i);
}

/* As a little-endian float or double. */
static inline void mlp_encode_number(uint8_t *bytes, double value, size_t size) {
    if (size == sizeof(float))
        mlp_encode_bits(bytes, mlp_bits_of_float((float)value), sizeof(float));
    else
        mlp_encode_bits(bytes, mlp_bits_of_double(value), sizeof(double));
}

/* Reads the values that end the file. The first size counts the rows. */
bool mlp_read_array(mlp_source *source, mlp_binary_type type, const double *sizes,
                    size_t dimensions, mlp_block *block, mlp_error *error);

#endif
