/* How a net turns the raw rows of a data set into inputs, and its outputs into labels. */
#ifndef MLP_ENCODING_H
#define MLP_ENCODING_H

#include "kernels.h"
#include "mlp/data.h"

/* An input is (cell - offset) * factor. A gap is 0, which stands for the mean. */
typedef struct {
    double offset, factor;
} mlp_scaling;

/* One block: release it with free(). */
typedef struct {
    size_t bytes;
    mlp_schema schema;
    size_t features;
    mlp_scaling *scalings; /* NULL for pixels, which are divided by 255 */
} mlp_encoding;

/* Scales each feature to mean 0 and deviation 1 over these rows if it `standardizes`, and
 * otherwise leaves it as it is. */
mlp_encoding *mlp_encoding_new(const mlp_data *data, bool standardizes, mlp_error *error);
mlp_encoding *mlp_encoding_copy(const mlp_encoding *encoding, mlp_error *error);

/* With no encoding a cell is its own input. */
double mlp_encode_cell(const mlp_encoding *encoding, size_t column, double cell);
void mlp_encode_row(const mlp_encoding *encoding, const mlp_kernels *kernels, const mlp_data *data,
                    size_t row, void *out);

#endif
