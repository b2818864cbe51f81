#include "kernels.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

static const mlp_float_mode FLUSH = 0x8040; /* MXCSR: flush to zero, denormals are zero */

static mlp_float_mode read_mode(void) {
    return _mm_getcsr();
}

static void write_mode(mlp_float_mode mode) {
    _mm_setcsr((unsigned)mode);
}

#elif defined(__aarch64__)

static const mlp_float_mode FLUSH = 1U << 24; /* FPCR: flush to zero */

static mlp_float_mode read_mode(void) {
    mlp_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void write_mode(mlp_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#else /* other processors keep their denormals */

static const mlp_float_mode FLUSH = 0;

static mlp_float_mode read_mode(void) {
    return 0;
}

static void write_mode(mlp_float_mode mode) {
    (void)mode;
}

#endif

mlp_float_mode mlp_flush_denormals(void) {
    mlp_float_mode mode = read_mode();
    if ((mode & FLUSH) != FLUSH)
        write_mode(mode | FLUSH);
    return mode;
}

/* Writing the mode stalls the processor, so inner calls leave it alone. */
void mlp_restore_float_mode(mlp_float_mode mode) {
    if ((mode & FLUSH) != FLUSH)
        write_mode(mode);
}
