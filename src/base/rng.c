#include "rng.h"

uint64_t mlp_rng_next(mlp_rng *rng) {
    uint64_t bits = rng->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

uint64_t mlp_mix(uint64_t a, uint64_t b) {
    mlp_rng first = {a};
    mlp_rng second = {mlp_rng_next(&first) ^ b};
    return mlp_rng_next(&second);
}

mlp_rng mlp_rng_stream(int64_t seed, mlp_purpose purpose, uint64_t counter) {
    return (mlp_rng){mlp_mix(mlp_mix((uint64_t)seed, purpose), counter)};
}

double mlp_rng_uniform(mlp_rng *rng) {
    return (double)(mlp_rng_next(rng) >> 11) * 0x1p-53;
}

void mlp_rng_shuffle(mlp_rng *rng, uint32_t *items, size_t count) {
    for (size_t left = count; left > 1; left--) {
        size_t pick = (size_t)(mlp_rng_uniform(rng) * (double)left);
        uint32_t item = items[pick];
        items[pick] = items[left - 1];
        items[left - 1] = item;
    }
}
