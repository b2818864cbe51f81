/* Prints the float32 GFLOP/s that one core reaches with nothing but fused multiply-adds. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX2__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
enum { CHAINS = 12, STEPS = 10000000 };

typedef float vec __attribute__((vector_size(LANES * sizeof(float))));

int main(void) {
    static volatile vec opaque;
    vec sums[CHAINS], factor = opaque + 0.5F, term = opaque + 1;
    for (int i = 0; i < CHAINS; i++)
        sums[i] = opaque;
    clock_t started = clock();
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < CHAINS; i++)
            sums[i] = sums[i] * factor + term;
    for (int i = 0; i < CHAINS; i++)
        opaque = sums[i];
    double seconds = (double)(clock() - started) / CLOCKS_PER_SEC;
    printf("%f\n", 2.0 * LANES * CHAINS * STEPS / seconds / 1e9);
    return 0;
}
