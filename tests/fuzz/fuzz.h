/* What the targets share. A target aborts on a fault that no sanitizer would see. */
#ifndef MLP_FUZZ_H
#define MLP_FUZZ_H

#include "mlp/net.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

_Noreturn void fuzz_fail(const char *promise, const mlp_error *error);

static inline void fuzz_require(bool holds, const char *promise, const mlp_error *error) {
    if (!holds)
        fuzz_fail(promise, error);
}

/* Writes the bytes to a file in a folder of this process, and returns its path. */
const char *fuzz_file(const void *bytes, size_t size);

/* Predicts, scores, trains, saves, loads and exports. The net may refuse the data. */
void fuzz_use(mlp_net *net, const mlp_data *data);

#endif
