#ifndef MLP_ENCODING_INTERNAL_H
#define MLP_ENCODING_INTERNAL_H

#include "mlp/encoding.h"

#include <math.h>

/* With `scales`, numbers get mean 0 and deviation 1 over these rows, targets are brought within
 * reach of the output, and only the categories that occur are known. */
mlp_encoding *mlp_encoding_learn(const mlp_data *data, bool scales, mlp_activation output,
                                 mlp_error *error);

/* With zeroed fields. */
mlp_encoding *mlp_encoding_new(size_t features, size_t targets, mlp_error *error);
mlp_encoding *mlp_encoding_copy(const mlp_encoding *encoding, mlp_error *error);
void mlp_encoding_free(mlp_encoding *encoding);

/* The input width of a net with this encoding. */
size_t mlp_encoding_inputs(const mlp_encoding *encoding);

static inline double mlp_scaled(const mlp_field *field, double cell) {
    return isnan(cell) ? 0 : (cell - field->offset) * field->factor;
}

/* An output in the units of its target. */
static inline double mlp_unscaled(const mlp_encoding *encoding, size_t output, double value) {
    if (!encoding || encoding->target_count == 0 || mlp_encoding_labels(encoding))
        return value;
    const mlp_field *target = &encoding->fields[encoding->feature_count + output];
    return value / target->factor + target->offset;
}

#endif
