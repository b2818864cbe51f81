#include "spellings.h"

#include "alloc.h"

#include <stdlib.h>
#include <string.h>

/* FNV-1a. It starts from an address, so that no file can be made in which all texts collide. */
static size_t hash(const mlp_spellings *set, const char *text) {
    uint64_t bits = (uintptr_t)set->slots;
    for (; *text; text++)
        bits = (bits ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return (size_t)(bits * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* The slot that holds the text, or the empty one where it belongs. */
static uint32_t *find_slot(const mlp_spellings *set, const char *text) {
    size_t mask = 2 * set->capacity - 1;
    size_t at = hash(set, text) & mask;
    while (set->slots[at] && strcmp(set->all[set->slots[at] - 1]->text, text) != 0)
        at = (at + 1) & mask;
    return &set->slots[at];
}

static bool grow(mlp_spellings *set, mlp_error *error) {
    size_t capacity = mlp_max(2 * set->capacity, 4);
    mlp_spelling **all = mlp_resize(set->all, capacity, sizeof(mlp_spelling *), error);
    if (!all)
        return false;
    set->all = all;
    uint32_t *slots = mlp_alloc_zeroed(2 * capacity, sizeof *slots, error);
    if (!slots)
        return false;
    free(set->slots);
    set->slots = slots;
    set->capacity = capacity;
    for (size_t place = 0; place < set->count; place++)
        *find_slot(set, all[place]->text) = (uint32_t)place + 1;
    return true;
}

const mlp_spelling *mlp_spellings_add(mlp_spellings *set, const char *text, size_t line,
                                      mlp_error *error) {
    if (set->count == set->capacity && !grow(set, error))
        return NULL;
    uint32_t *slot = find_slot(set, text);
    if (*slot)
        return set->all[*slot - 1];
    size_t size = strlen(text) + 1;
    mlp_spelling *spelling = mlp_resize(NULL, sizeof *spelling + size, 1, error);
    if (!spelling)
        return NULL;
    spelling->place = set->count;
    spelling->first_line = line;
    memcpy(spelling->text, text, size);
    set->all[set->count++] = spelling;
    *slot = (uint32_t)set->count;
    return spelling;
}

void mlp_spellings_free(mlp_spellings *set) {
    for (size_t place = 0; place < set->count; place++)
        free(set->all[place]);
    free(set->all);
    free(set->slots);
    *set = (mlp_spellings){0};
}
