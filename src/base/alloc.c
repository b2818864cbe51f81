#include "alloc.h"

#include "fail.h"
#include "mlp/runtime.h"

#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static atomic_size_t bytes_allocated;

size_t mlp_bytes_allocated(void) {
    return atomic_load_explicit(&bytes_allocated, memory_order_relaxed);
}

static bool fits(size_t count, size_t size) {
    return size == 0 || count <= (size_t)PTRDIFF_MAX / size;
}

static void *account(void *block, size_t count, size_t size, mlp_error *error) {
    if (block)
        atomic_fetch_add_explicit(&bytes_allocated, count * size, memory_order_relaxed);
    else
        mlp_describe_failure(error, MLP_NO_MEMORY,
                             "not enough memory for %.0f MB more; use a smaller net, batch or "
                             "data set",
                             fmax(1, (double)count * (double)size / 1e6));
    return block;
}

/* Kernels stride through large blocks, and on small pages nearly every stride misses the TLB. */
static void *aligned_block(size_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : MLP_ALIGNMENT;
    void *block = NULL;
    if (posix_memalign(&block, alignment, mlp_round_up(bytes, MLP_ALIGNMENT)) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (alignment == HUGE_PAGE)
        madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

void *mlp_alloc(size_t count, size_t size, mlp_error *error) {
    void *block = fits(count, size) ? aligned_block(mlp_max(count * size, 1)) : NULL;
    return account(block, count, size, error);
}

void *mlp_alloc_zeroed(size_t count, size_t size, mlp_error *error) {
    void *block = mlp_alloc(count, size, error);
    return block ? memset(block, 0, count * size) : NULL;
}

void *mlp_resize(void *block, size_t count, size_t size, mlp_error *error) {
    void *resized = fits(count, size) ? realloc(block, mlp_max(count * size, 1)) : NULL;
    return account(resized, count, size, error);
}
