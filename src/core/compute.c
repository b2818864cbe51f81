#include "compute.h"

#include "alloc.h"
#include "mlp/runtime.h"
#include "pool.h"

#include <stdatomic.h>

enum {
    SMALL_PRODUCT = 1 << 20, /* multiply-adds that one thread finishes before a second starts */
    PIECE_ROWS = 192,        /* whole tiles on every instruction set */
    PIECE_ROW_BYTES = 256,
    PIECE_PARAMETERS = 1 << 14,
};

typedef struct {
    const mlp_kernels *kernels;
    const void *job;
    bool (*run_piece)(const mlp_kernels *kernels, const void *job, size_t index);
    atomic_bool not_finite, skipped;
} shared_job;

static void piece_task(void *context, size_t index) {
    shared_job *shared = context;
    if (mlp_interrupted()) {
        shared->skipped = true;
        return;
    }
    mlp_float_mode mode = mlp_flush_denormals();
    if (!shared->run_piece(shared->kernels, shared->job, index))
        shared->not_finite = true;
    mlp_restore_float_mode(mode);
}

static mlp_status run_pieces(shared_job *shared, size_t count) {
    mlp_parallel(piece_task, shared, count);
    if (shared->skipped)
        return MLP_INTERRUPTED;
    return shared->not_finite ? MLP_NOT_FINITE : MLP_OK;
}

static size_t pieces(size_t total, size_t each) {
    return (total + each - 1) / each;
}

static bool product_piece(const mlp_kernels *kernels, const void *whole, size_t index) {
    mlp_product job = *(const mlp_product *)whole;
    size_t piece_cols = PIECE_ROW_BYTES / kernels->size;
    size_t across = pieces(job.cols, piece_cols);
    size_t row = index / across * PIECE_ROWS, col = index % across * piece_cols;
    job.rows = mlp_min(job.rows - row, PIECE_ROWS);
    job.cols = mlp_min(job.cols - col, piece_cols);
    job.left.at = mlp_number_at(kernels, job.left.at, row * job.left.row_step);
    job.right.at = mlp_number_at(kernels, job.right.at, col * job.right.col_step);
    job.bias = job.bias ? mlp_number_at(kernels, job.bias, col) : NULL;
    job.out = mlp_number_at(kernels, job.out, row * job.out_row_step + col);
    return kernels->product(&job);
}

mlp_status mlp_compute_product(const mlp_kernels *kernels, const mlp_product *job) {
    if (job->rows * job->cols * job->depth <= SMALL_PRODUCT)
        return kernels->product(job) ? MLP_OK : MLP_NOT_FINITE;
    shared_job shared = {.kernels = kernels, .job = job, .run_piece = product_piece};
    size_t across = pieces(job->cols, PIECE_ROW_BYTES / kernels->size);
    return run_pieces(&shared, pieces(job->rows, PIECE_ROWS) * across);
}

static bool update_piece(const mlp_kernels *kernels, const void *whole, size_t index) {
    mlp_update_job job = *(const mlp_update_job *)whole;
    size_t first = index * PIECE_PARAMETERS;
    job.count = mlp_min(job.count - first, PIECE_PARAMETERS);
    job.gradient = mlp_number_at(kernels, job.gradient, first);
    for (int plane = 0; plane < MLP_PLANES; plane++) {
        if (job.from[plane]) {
            job.from[plane] = mlp_number_at(kernels, job.from[plane], first);
            job.to[plane] = mlp_number_at(kernels, job.to[plane], first);
        }
    }
    return kernels->update(&job);
}

mlp_status mlp_compute_update(const mlp_kernels *kernels, const mlp_update_job *job) {
    if (job->count <= PIECE_PARAMETERS)
        return kernels->update(job) ? MLP_OK : MLP_NOT_FINITE;
    shared_job shared = {.kernels = kernels, .job = job, .run_piece = update_piece};
    return run_pieces(&shared, pieces(job->count, PIECE_PARAMETERS));
}
