/* A table while a reader fills it. mlp_draft_finish then gives each column its type and role. */
#ifndef MLP_DRAFT_H
#define MLP_DRAFT_H

#include "bits.h"
#include "cell.h"
#include "source.h"
#include "spellings.h"

#include <glib.h>
#include <string.h>

/* Row after row. They are bytes until a cell comes that is not one. */
typedef struct {
    size_t rows, cols;
    size_t count, capacity; /* in cells */
    uint8_t *bytes;
    double *numbers;
    size_t dimensions, second_size; /* of a binary file's array */
} mlp_block;

bool mlp_block_grow(mlp_block *block, bool needs_numbers, mlp_error *error);

static inline bool mlp_block_add(mlp_block *block, double cell, mlp_error *error) {
    bool is_byte = !block->numbers && cell >= 0 && cell <= 255 && cell == (uint8_t)cell;
    if ((block->count == block->capacity || (!is_byte && !block->numbers)) &&
        !mlp_block_grow(block, !is_byte, error))
        return false;
    if (block->numbers)
        block->numbers[block->count++] = cell;
    else
        block->bytes[block->count++] = (uint8_t)cell;
    return true;
}

static inline void *mlp_block_memory(const mlp_block *block) {
    return block->numbers ? (void *)block->numbers : block->bytes;
}

static inline double mlp_block_cell(const mlp_block *block, size_t row, size_t col) {
    return block->numbers ? block->numbers[row * block->cols + col]
                          : block->bytes[row * block->cols + col];
}

/* Until the end, a cell of text is a NaN that carries its place in its column's spellings. */
#define MLP_TEXT_TAG UINT64_C(0x7ffc000000000000)

static inline bool mlp_is_text_cell(double cell, size_t *place) {
    uint64_t bits = mlp_bits_of_double(cell);
    *place = bits & UINT32_MAX;
    return bits >> 32 == MLP_TEXT_TAG >> 32;
}

typedef struct {
    bool is_spelled; /* it may turn out to be text, so its numbers go into `spellings` too */
    mlp_spellings spellings;
} mlp_column_texts;

typedef struct {
    const char *path;
    const mlp_read_options *options;
    mlp_table *table;
    mlp_block cells;
    mlp_block targets;         /* of a format that carries them apart; else empty */
    mlp_column_texts *texts;   /* for each column of delimited text; else NULL */
    const mlp_column **by_key; /* the columns, sorted once one is wanted by name */
    mlp_number_style style;
    bool has_labels; /* the format says that the targets are classes */
    char notes[4096];
} mlp_draft;

/* Against the limits. The numbers are doubles because a header can announce any. */
bool mlp_check_columns(const char *path, double cols, mlp_error *error);
bool mlp_check_announced(const char *path, double rows, double cols, mlp_error *error);

/* Gives the table its columns. A NULL name, or list of names, gives x1, x2 and so on. */
bool mlp_draft_name_columns(mlp_draft *draft, const char *const *names, mlp_error *error);

bool mlp_draft_find_column(mlp_draft *draft, mlp_column_ref ref, const char *option, size_t *place,
                           mlp_error *error);

/* Finds the cell that stands for this text in that column. */
bool mlp_draft_intern(mlp_draft *draft, size_t col, const char *text, size_t line, double *cell,
                      mlp_error *error);

void mlp_draft_note(mlp_draft *draft, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Makes a column of delimited text numbers, categories, or text to ignore. */
bool mlp_settle_column(mlp_draft *draft, size_t col, bool is_categorical, bool is_kept,
                       mlp_error *error);

bool mlp_draft_finish(mlp_draft *draft, mlp_error *error);
void mlp_draft_free(mlp_draft *draft);

/* Each reader fills the draft's cells, or a block. */
bool mlp_read_delimited(mlp_source *source, mlp_draft *draft, mlp_error *error);
bool mlp_read_libsvm(mlp_source *source, mlp_draft *draft, mlp_error *error);
bool mlp_read_fann(mlp_source *source, mlp_draft *draft, mlp_error *error);
bool mlp_read_idx(mlp_source *source, mlp_block *block, mlp_error *error);
bool mlp_read_npy(mlp_source *source, mlp_block *block, mlp_error *error);

bool mlp_looks_like_libsvm(const mlp_source *source);
bool mlp_looks_like_fann(const mlp_source *source);

#endif
