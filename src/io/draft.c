#include "draft.h"

#include "alloc.h"
#include "fail.h"
#include "words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool mlp_block_grow(mlp_block *block, bool needs_numbers, mlp_error *error) {
    if (block->count >= MLP_MAX_ELEMENTS)
        return MLP_REFUSE(error, "the file has more than %d cells, which is the limit",
                          MLP_MAX_ELEMENTS);
    size_t capacity = block->count < block->capacity
                          ? block->capacity
                          : mlp_min(2 * block->capacity + 1024, MLP_MAX_ELEMENTS);
    bool is_wide = needs_numbers || block->numbers;
    void *cells =
        mlp_resize(mlp_block_memory(block), capacity, is_wide ? sizeof(double) : 1, error);
    if (!cells)
        return false;
    /* Bytes widen from the end, so that none is overwritten before it is read. */
    if (is_wide && !block->numbers)
        for (size_t i = block->count; i-- > 0;)
            ((double *)cells)[i] = ((const uint8_t *)cells)[i];
    block->numbers = is_wide ? cells : NULL;
    block->bytes = is_wide ? NULL : cells;
    block->capacity = capacity;
    return true;
}

bool mlp_check_columns(const char *path, double cols, mlp_error *error) {
    return cols <= MLP_MAX_COLUMNS || MLP_REFUSE(error, "%s has %.0f columns and the limit is %d",
                                                 path, cols, MLP_MAX_COLUMNS);
}

bool mlp_check_announced(const char *path, double rows, double cols, mlp_error *error) {
    if (rows * cols > MLP_MAX_ELEMENTS)
        return MLP_REFUSE(error,
                          "%s announces %.3g values and the limit is %d; if that is not its true "
                          "size, its header is damaged",
                          path, rows * cols, MLP_MAX_ELEMENTS);
    return mlp_check_columns(path, cols, error);
}

static bool make_up_name(mlp_draft *draft, size_t col, mlp_error *error) {
    size_t features = draft->cells.cols;
    char name[40];
    if (col < features)
        snprintf(name, sizeof name, "x%zu", col + 1);
    else if (draft->targets.cols > 1)
        snprintf(name, sizeof name, "y%zu", col - features + 1);
    else
        g_strlcpy(name, draft->has_labels ? "label" : "y", sizeof name);
    return mlp_word_new(&draft->table->columns[col].name, name, name, NAN, error);
}

/* A name that is taken gets the number of its column. */
static bool take_name(mlp_draft *draft, size_t col, const char *given, mlp_spellings *taken,
                      mlp_error *error) {
    mlp_word *name = &draft->table->columns[col].name;
    const mlp_spelling *spelling = mlp_spellings_add(taken, given, col, error);
    if (!spelling || spelling->first_line == col)
        return spelling && mlp_word_of_text(name, given, error);
    size_t size = strlen(given) + sizeof " (1000000)";
    char *unique = mlp_alloc(size, 1, error);
    if (!unique)
        return false;
    snprintf(unique, size, "%s (%zu)", given, col + 1);
    mlp_draft_note(draft, "column %zu repeats a name, so it is called '%.60s'", col + 1, unique);
    bool ok = mlp_word_of_text(name, unique, error);
    free(unique);
    return ok;
}

bool mlp_draft_name_columns(mlp_draft *draft, const char *const *names, mlp_error *error) {
    mlp_table *table = draft->table;
    size_t count = draft->cells.cols + draft->targets.cols;
    const mlp_column_list given = draft->options->names;
    if (!mlp_check_columns(draft->path, (double)count, error))
        return false;
    if (given.count > 0 && given.count != count)
        return MLP_REFUSE(error, "names lists %zu, but %s has %zu columns, targets included",
                          given.count, draft->path, count);
    table->columns = mlp_alloc_zeroed(count, sizeof *table->columns, error);
    table->column_count = table->columns ? count : 0;
    table->has_names = names || given.count > 0;
    mlp_spellings taken = {0};
    bool ok = table->columns != NULL;
    for (size_t col = 0; ok && col < count; col++) {
        const char *name = given.count > 0 ? given.items[col].name : names ? names[col] : NULL;
        ok = name && *name ? take_name(draft, col, name, &taken, error)
                           : make_up_name(draft, col, error);
    }
    mlp_spellings_free(&taken);
    return ok;
}

static bool refuse_column(const mlp_draft *draft, mlp_column_ref ref, const char *option,
                          mlp_error *error) {
    const mlp_table *table = draft->table;
    if (!ref.name)
        return MLP_REFUSE(error, "%s names column %zu, but %s has columns 1 to %zu", option,
                          ref.number, draft->path, table->column_count);
    char names[600] = "";
    size_t listed = 0;
    for (size_t length = 0; listed < table->column_count && length < 500; listed++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%.60s",
                                   listed ? ", " : "", table->columns[listed].name.text);
    return MLP_REFUSE(error, "%s names the column '%.80s', but those of %s are: %s%s%s", option,
                      ref.name, draft->path, names, listed < table->column_count ? " and more" : "",
                      table->has_names ? "" : " (it has no header, so give a number)");
}

static int compare_columns(const void *left, const void *right) {
    const mlp_column *a = *(const mlp_column *const *)left;
    const mlp_column *b = *(const mlp_column *const *)right;
    int order = strcmp(a->name.key, b->name.key);
    return order ? order : (a > b) - (a < b);
}

static bool sort_columns(mlp_draft *draft, mlp_error *error) {
    size_t count = draft->table->column_count;
    draft->by_key = mlp_alloc(count, sizeof(mlp_column *), error);
    if (!draft->by_key)
        return false;
    for (size_t col = 0; col < count; col++)
        draft->by_key[col] = &draft->table->columns[col];
    qsort((void *)draft->by_key, count, sizeof(mlp_column *), compare_columns);
    return true;
}

/* The column with this very name, or else the first with its key, or NULL. */
static const mlp_column *look_up(const mlp_draft *draft, const mlp_word *name) {
    size_t count = draft->table->column_count;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(draft->by_key[middle]->name.key, name->key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const mlp_column *found = NULL;
    for (; low < count && strcmp(draft->by_key[low]->name.key, name->key) == 0; low++)
        if (!found || strcmp(draft->by_key[low]->name.text, name->text) == 0)
            found = draft->by_key[low];
    return found;
}

bool mlp_draft_find_column(mlp_draft *draft, mlp_column_ref ref, const char *option, size_t *place,
                           mlp_error *error) {
    *place = ref.number - 1;
    if (ref.name) {
        mlp_word name;
        if ((!draft->by_key && !sort_columns(draft, error)) ||
            !mlp_word_of_text(&name, ref.name, error))
            return false;
        const mlp_column *column = look_up(draft, &name);
        *place = column ? (size_t)(column - draft->table->columns) : SIZE_MAX;
        free(name.text);
    }
    return *place < draft->table->column_count || refuse_column(draft, ref, option, error);
}

bool mlp_draft_intern(mlp_draft *draft, size_t col, const char *text, size_t line, double *cell,
                      mlp_error *error) {
    draft->texts[col].is_spelled = true;
    const mlp_spelling *spelling =
        mlp_spellings_add(&draft->texts[col].spellings, text, line, error);
    if (spelling)
        *cell = mlp_double_of_bits(MLP_TEXT_TAG | spelling->place);
    return spelling != NULL;
}

void mlp_draft_note(mlp_draft *draft, const char *format, ...) {
    enum { MOST_BYTES = 3000 };
    size_t length = strlen(draft->notes);
    if (length > MOST_BYTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft->notes + length, sizeof draft->notes - length, format, arguments);
    va_end(arguments);
    bool is_last = strlen(draft->notes) >= MOST_BYTES;
    g_strlcat(draft->notes, is_last ? "\nand so on\n" : "\n", sizeof draft->notes);
}

void mlp_draft_free(mlp_draft *draft) {
    for (size_t col = 0; draft->texts && col < draft->cells.cols; col++)
        mlp_spellings_free(&draft->texts[col].spellings);
    free(draft->texts);
    free((void *)draft->by_key);
    free(mlp_block_memory(&draft->cells));
    free(mlp_block_memory(&draft->targets));
    mlp_table_free(draft->table);
}
