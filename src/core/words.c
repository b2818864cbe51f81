#include "words.h"

#include "alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void mlp_spell_number(double number, char text[MLP_NUMBER_SIZE]) {
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, MLP_NUMBER_SIZE, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
}

bool mlp_word_new(mlp_word *word, const char *text, const char *key, double number,
                  mlp_error *error) {
    size_t text_size = strlen(text) + 1, key_size = strlen(key) + 1;
    char *block = mlp_resize(NULL, text_size + key_size, 1, error);
    if (block)
        *word = (mlp_word){memcpy(block, text, text_size), memcpy(block + text_size, key, key_size),
                           number};
    return block != NULL;
}

bool mlp_word_of_number(mlp_word *word, double number, mlp_error *error) {
    char text[MLP_NUMBER_SIZE];
    mlp_spell_number(number + 0.0, text); /* -0 + 0 is 0 */
    return mlp_word_new(word, text, text, number, error);
}

bool mlp_word_copy(mlp_word *copy, const mlp_word *word, mlp_error *error) {
    return mlp_word_new(copy, word->text, word->key, word->number, error);
}

bool mlp_words_copy(mlp_words *copy, const mlp_words *words, const bool *wanted, mlp_error *error) {
    *copy = (mlp_words){.are_numbers = words->are_numbers};
    if (words->count > 0 &&
        !(copy->items = mlp_alloc_zeroed(words->count, sizeof *copy->items, error)))
        return false;
    for (size_t i = 0; i < words->count; i++)
        if ((!wanted || wanted[i]) &&
            !mlp_word_copy(&copy->items[copy->count++], &words->items[i], error))
            return false;
    return true;
}

void mlp_words_free(mlp_words *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i].text);
    free(words->items);
    *words = (mlp_words){0};
}

int mlp_compare_keys(const void *left, const void *right) {
    const mlp_word *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : strcmp(a->text, b->text);
}

int mlp_compare_numbers(const void *left, const void *right) {
    const mlp_word *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

/* The first place whose word is not below this one. */
static size_t lower_bound(const mlp_words *words, const mlp_word *word) {
    size_t low = 0, high = words->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const mlp_word *there = &words->items[middle];
        if (words->are_numbers ? there->number < word->number : strcmp(there->key, word->key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t mlp_words_find(const mlp_words *words, const mlp_word *word) {
    size_t first = lower_bound(words, word), end = first;
    if (words->are_numbers)
        return first < words->count && words->items[first].number == word->number ? first
                                                                                  : words->count;
    for (; end < words->count && strcmp(words->items[end].key, word->key) == 0; end++)
        if (strcmp(words->items[end].text, word->text) == 0)
            return end;
    return end - first == 1 ? first : words->count;
}

size_t mlp_words_find_number(const mlp_words *words, double number) {
    char text[MLP_NUMBER_SIZE] = "";
    if (!words->are_numbers)
        mlp_spell_number(number + 0.0, text);
    return mlp_words_find(words, &(mlp_word){text, text, number});
}
