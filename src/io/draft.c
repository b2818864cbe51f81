#include "draft.h"

#include "alloc.h"
#include "fail.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

bool mlp_block_grow(mlp_block *block, bool needs_numbers, mlp_error *error) {
    if (block->count >= MLP_MAX_ELEMENTS)
        return MLP_REFUSE(error, "the file has more than %d cells, which is the limit",
                          MLP_MAX_ELEMENTS);
    size_t capacity = block->count < block->capacity
                          ? block->capacity
                          : mlp_min(2 * block->capacity + 1024, MLP_MAX_ELEMENTS);
    bool is_wide = needs_numbers || block->numbers;
    void *cells = mlp_resize(block->numbers ? (void *)block->numbers : block->bytes, capacity,
                             is_wide ? sizeof(double) : 1, error);
    if (!cells)
        return false;
    if (is_wide && !block->numbers)
        for (size_t i = block->count;
             i-- > 0;) /* from the end, so no byte is overwritten before it is read */
            ((double *)cells)[i] = ((const uint8_t *)cells)[i];
    block->numbers = is_wide ? cells : NULL;
    block->bytes = is_wide ? NULL : cells;
    block->capacity = capacity;
    return true;
}

static bool name_column(mlp_draft *draft, size_t col, const char *given, GHashTable *taken,
                        mlp_error *error) {
    mlp_word *name = &draft->table->columns[col].name;
    size_t features = draft->cells.cols;
    char made[40];
    if (col < features)
        g_snprintf(made, sizeof made, "x%zu", col + 1);
    else
        g_snprintf(made, sizeof made,
                   draft->targets.cols > 1 ? "y%zu"
                   : draft->has_labels     ? "label"
                                           : "y",
                   col - features + 1);
    if (!given || !*given)
        return mlp_word_new(name, made, made, NAN, error);
    char *unique =
        g_hash_table_contains(taken, given) ? g_strdup_printf("%s (%zu)", given, col + 1) : NULL;
    if (unique)
        mlp_draft_note(draft, "column %zu repeats a name, so it is called '%.60s'", col + 1,
                       unique);
    g_hash_table_add(taken, (void *)given);
    bool ok = mlp_word_of_text(name, unique ? unique : given, error);
    g_free(unique);
    return ok;
}

bool mlp_draft_name_columns(mlp_draft *draft, char *const *names, mlp_error *error) {
    mlp_table *table = draft->table;
    size_t count = draft->cells.cols + draft->targets.cols;
    if (count > MLP_MAX_COLUMNS)
        return MLP_REFUSE(error, "%s has %zu columns and the limit is %d", draft->path, count,
                          MLP_MAX_COLUMNS);
    table->columns = mlp_alloc_zeroed(count, sizeof *table->columns, error);
    table->column_count = table->columns ? count : 0;
    table->has_names = names != NULL;
    GHashTable *taken = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = table->columns != NULL;
    for (size_t col = 0; ok && col < count; col++)
        ok = name_column(draft, col, names ? names[col] : NULL, taken, error);
    g_hash_table_unref(taken);
    return ok;
}

static bool refuse_column(const mlp_draft *draft, mlp_column_ref ref, const char *option,
                          mlp_error *error) {
    const mlp_table *table = draft->table;
    if (!ref.name)
        return MLP_REFUSE(error, "%s names column %zu, but %s has columns 1 to %zu", option,
                          ref.number, draft->path, table->column_count);
    GString *names = g_string_new(NULL);
    size_t listed = 0;
    for (; listed < table->column_count && names->len < 500; listed++)
        g_string_append_printf(names, "%s%.60s", listed ? ", " : "",
                               table->columns[listed].name.text);
    mlp_describe_failure(
        error, MLP_INVALID, "%s names the column '%.80s', but those of %s are: %s%s%s", option,
        ref.name, draft->path, names->str, listed < table->column_count ? " and more" : "",
        table->has_names ? "" : " (it has no header, so give a number)");
    g_string_free(names, TRUE);
    return false;
}

bool mlp_draft_find_column(const mlp_draft *draft, mlp_column_ref ref, const char *option,
                           size_t *place, mlp_error *error) {
    const mlp_table *table = draft->table;
    *place = ref.name ? SIZE_MAX : ref.number - 1;
    mlp_word wanted = {0};
    if (ref.name && !mlp_word_of_text(&wanted, ref.name, error))
        return false;
    for (size_t col = table->column_count; ref.name && col-- > 0;) {
        const mlp_word *name = &table->columns[col].name;
        *place = strcmp(name->key, wanted.key) == 0 ? col : *place;
        if (strcmp(name->text, ref.name) == 0)
            break;
    }
    free(wanted.text);
    return *place < table->column_count || refuse_column(draft, ref, option, error);
}

void mlp_draft_keep_spellings(mlp_draft *draft, size_t col) {
    if (!draft->spellings[col].all)
        draft->spellings[col] = (mlp_spellings){g_hash_table_new(g_str_hash, g_str_equal),
                                                g_ptr_array_new_with_free_func(g_free)};
}

double mlp_draft_intern(mlp_draft *draft, size_t col, const char *text, size_t line, bool *is_new) {
    mlp_spellings *spellings = &draft->spellings[col];
    mlp_draft_keep_spellings(draft, col);
    mlp_spelling *spelling = g_hash_table_lookup(spellings->by_text, text);
    *is_new = !spelling;
    if (!spelling) {
        size_t size = strlen(text) + 1;
        spelling = g_malloc(sizeof *spelling + size);
        *spelling = (mlp_spelling){spellings->all->len, line};
        g_hash_table_insert(spellings->by_text, memcpy(spelling->text, text, size), spelling);
        g_ptr_array_add(spellings->all, spelling);
    }
    return mlp_text_cell(spelling->place);
}

void mlp_draft_note(mlp_draft *draft, const char *format, ...) {
    enum { MOST_BYTES = 3000 };
    if (draft->notes->len > MOST_BYTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(draft->notes, format, arguments);
    va_end(arguments);
    g_string_append(draft->notes, draft->notes->len > MOST_BYTES ? "\nand so on\n" : "\n");
}

void mlp_draft_free(mlp_draft *draft) {
    for (size_t col = 0; draft->spellings && col < draft->cells.cols; col++) {
        if (draft->spellings[col].all) {
            g_hash_table_unref(draft->spellings[col].by_text);
            g_ptr_array_unref(draft->spellings[col].all);
        }
    }
    free(draft->spellings);
    free(draft->cells.bytes);
    free(draft->cells.numbers);
    free(draft->targets.bytes);
    free(draft->targets.numbers);
    g_string_free(draft->notes, TRUE);
    mlp_table_free(draft->table);
}
