/* From a draft to a table: which columns are features and targets, which rows count, and whether
 * the task is classification. */
#include "alloc.h"
#include "draft.h"
#include "fail.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

const char *const mlp_task_names[] = {"auto", "classification", "regression", NULL};

enum { MOST_IMPLIED_CLASSES = 20, FEWEST_ROWS_PER_CLASS = 5 };
enum { IS_TARGET = 1, IS_IGNORED = 2, IS_CATEGORICAL = 4, IS_KEPT = 8 };

static bool mark(mlp_draft *draft, mlp_column_list list, const char *option, uint8_t flag,
                 uint8_t *flags, mlp_error *error) {
    mlp_table *table = draft->table;
    for (size_t i = 0, place; i < list.count; i++) {
        if (!mlp_draft_find_column(draft, list.items[i], option, &place, error))
            return false;
        if ((flags[place] & (flag | IS_IGNORED)) || (flag == IS_IGNORED && flags[place]) ||
            place >= draft->cells.cols)
            return MLP_REFUSE(error, "%s names the column '%.60s', which already has its part",
                              option, table->columns[place].name.text);
        flags[place] |= flag;
        if (flag == IS_TARGET)
            table->targets[table->target_count++] = place;
    }
    return true;
}

static bool assign_roles(mlp_draft *draft, uint8_t *flags, mlp_error *error) {
    const mlp_read_options *options = draft->options;
    mlp_table *table = draft->table;
    if (options->targets.count > 0 && draft->targets.cols > 0)
        return MLP_REFUSE(error, "target has no effect, because the targets of %s come with it",
                          draft->path);
    table->targets =
        mlp_alloc(options->targets.count + draft->targets.cols, sizeof *table->targets, error);
    if (!table->targets || !mark(draft, options->targets, "target", IS_TARGET, flags, error) ||
        !mark(draft, options->ignored, "ignore", IS_IGNORED, flags, error) ||
        !mark(draft, options->categorical, "categorical", IS_CATEGORICAL, flags, error) ||
        !mark(draft, options->kept, "keep", IS_KEPT, flags, error))
        return false;
    for (size_t col = 0; col < table->column_count; col++) {
        if (col >= draft->cells.cols)
            table->targets[table->target_count++] = col;
        bool is_target = col >= draft->cells.cols || flags[col] & IS_TARGET;
        table->columns[col].role = is_target                 ? MLP_TARGET
                                   : flags[col] & IS_IGNORED ? MLP_IGNORED
                                                             : MLP_FEATURE;
    }
    return true;
}

static bool settle_types(mlp_draft *draft, const uint8_t *flags, mlp_error *error) {
    if (draft->options->categorical.count > 0) {
        if (!draft->texts)
            draft->texts = mlp_alloc_zeroed(draft->cells.cols, sizeof *draft->texts, error);
        if (!draft->texts || (!draft->cells.numbers && !mlp_block_grow(&draft->cells, true, error)))
            return false;
    }
    for (size_t col = 0; draft->texts && col < draft->cells.cols; col++)
        if (!mlp_settle_column(draft, col, flags[col] & IS_CATEGORICAL, flags[col] & IS_KEPT,
                               error))
            return false;
    return true;
}

/* The table takes over the block. */
static void attach(mlp_table *table, mlp_block *block, size_t first_column, int slot) {
    for (size_t col = 0; col < block->cols; col++)
        table->columns[first_column + col].cells =
            (mlp_cells){block->numbers ? block->numbers + col : NULL,
                        block->numbers ? NULL : block->bytes + col, block->cols};
    table->blocks[slot] = mlp_block_memory(block);
    block->numbers = NULL;
    block->bytes = NULL;
}

static bool has_targets(const mlp_table *table, size_t row) {
    for (size_t i = 0; i < table->target_count; i++)
        if (isnan(mlp_data_cell(&(mlp_data){0}, table->columns[table->targets[i]].cells, row)))
            return false;
    return true;
}

static bool drop_rows_without_targets(mlp_draft *draft, mlp_error *error) {
    mlp_table *table = draft->table;
    size_t rows = draft->cells.rows;
    size_t kept = 0;
    uint32_t *picks = mlp_alloc(rows, sizeof *picks, error);
    if (!picks)
        return false;
    for (size_t row = 0; row < rows; row++)
        if (has_targets(table, row))
            picks[kept++] = (uint32_t)row;
    table->data = (mlp_data){.rows = kept, .picks = kept < rows ? picks : NULL, .table = table};
    if (kept == rows)
        free(picks);
    else
        mlp_draft_note(draft, "dropped %zu row%s without a target", rows - kept,
                       rows - kept == 1 ? "" : "s");
    return kept > 0 ||
           MLP_REFUSE(error, "no row of %s has a target; to predict on it, read it without one",
                      draft->path);
}

/* Row by row, as the cells lie in memory. */
static bool find_gaps(mlp_draft *draft, uint8_t *is_filled, mlp_error *error) {
    const mlp_table *table = draft->table;
    bool are_bytes = table->columns[0].cells.bytes;
    memset(is_filled, are_bytes, table->column_count);
    for (size_t row = 0; row < table->data.rows; row++) {
        for (size_t col = are_bytes ? draft->cells.cols : 0; col < table->column_count; col++) {
            double cell = mlp_data_cell(&table->data, table->columns[col].cells, row);
            if (isinf(cell) && table->columns[col].role != MLP_IGNORED)
                return MLP_REFUSE(error, "%s: row %zu, column %zu is infinite; write NaN for a gap",
                                  draft->path, row + 1, col + 1);
            table->columns[col].has_gaps = table->columns[col].has_gaps || isnan(cell);
            is_filled[col] = is_filled[col] || !isnan(cell);
        }
    }
    return mlp_keep_going(error);
}

/* From 0 or from 1. */
static bool counts_up(const mlp_column *column, size_t rows) {
    const mlp_data stored = {0};
    double first = mlp_data_cell(&stored, column->cells, 0);
    for (size_t row = 1; row < rows; row++)
        if (mlp_data_cell(&stored, column->cells, row) != first + (double)row)
            return false;
    return first == 0 || first == 1;
}

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The column's different values in ascending order, which the caller frees. */
static double *distinct_values(const mlp_data *data, const mlp_column *column, size_t *count,
                               bool *are_whole, mlp_error *error) {
    double *values = mlp_alloc(data->rows, sizeof *values, error);
    size_t filled = 0;
    *count = 0;
    *are_whole = true;
    for (size_t row = 0; values && row < data->rows; row++) {
        double cell = mlp_data_cell(data, column->cells, row);
        if (!isnan(cell))
            values[filled++] = cell;
        *are_whole = *are_whole && cell == floor(cell);
    }
    if (values)
        qsort(values, filled, sizeof *values, compare_doubles);
    for (size_t i = 0; i < filled; i++)
        if (*count == 0 || values[i] != values[*count - 1])
            values[(*count)++] = values[i];
    return values;
}

/* Such as id, row_index or PassengerId, but not acid. */
static bool is_named_like_identifier(const char *name) {
    static GRegex *ending;
    enum { MOST_LETTERS = 8 };
    const char *end = strchr(name, '\0');
    for (int letters = 0; end > name && letters < MOST_LETTERS; letters++)
        end = g_utf8_prev_char(end);
    return mlp_matches(&ending, "(^|[\\W_])(id|index)$|(?-i:[a-z]I[Dd]$)", end);
}

/* A column that counts 1, 2, 3 is the row number, unless its name says that it is a measure. */
static bool spot_identifier(mlp_draft *draft, mlp_column *column, mlp_error *error) {
    static GRegex *measure;
    const mlp_table *table = draft->table;
    const char *name = column->name.text;
    if (draft->cells.rows >= 5 && counts_up(column, draft->cells.rows) &&
        !mlp_matches(&measure, "^(x|t|time|hour|day|week|month|year|age)$", name))
        column->reason = "it is the row number";
    if (column->reason || table->data.rows < 20 || !is_named_like_identifier(name))
        return true;
    size_t count;
    bool are_whole;
    double *values = distinct_values(&table->data, column, &count, &are_whole, error);
    column->reason = are_whole && 10 * count >= 9 * table->data.rows ? "it is an identifier" : NULL;
    free(values);
    return values != NULL;
}

static bool choose_features(mlp_draft *draft, const uint8_t *flags, const uint8_t *is_filled,
                            bool is_delimited, mlp_error *error) {
    mlp_table *table = draft->table;
    size_t candidates = 0;
    for (size_t col = 0; col < table->column_count; col++)
        candidates += table->columns[col].role == MLP_FEATURE && is_filled[col];
    for (size_t col = 0; col < table->column_count; col++) {
        mlp_column *column = &table->columns[col];
        if (column->role == MLP_FEATURE && is_delimited && !is_filled[col])
            column->reason = "it is empty";
        else if (column->role == MLP_FEATURE && is_delimited && !column->is_text && !flags[col] &&
                 candidates > 1 && !spot_identifier(draft, column, error))
            return false;
        if (column->reason) {
            column->role = MLP_IGNORED;
            mlp_draft_note(draft, "left out '%.60s': %s", column->name.text, column->reason);
        } else if (column->role == MLP_IGNORED) {
            column->reason = "as asked";
        } else if (column->role == MLP_FEATURE) {
            if (column->values.count > MLP_MAX_CATEGORIES)
                return MLP_REFUSE(
                    error,
                    "%s: column '%.60s' has %zu categories and the limit is %d; name it in ignore",
                    draft->path, column->name.text, column->values.count, MLP_MAX_CATEGORIES);
            table->features++;
            table->inputs += column->is_text ? column->values.count + column->has_gaps : 1;
        }
    }
    return true;
}

static bool list_labels(mlp_column *target, const double *values, size_t count, mlp_error *error) {
    target->values =
        (mlp_words){.items = mlp_alloc_zeroed(count, sizeof(mlp_word), error), .are_numbers = true};
    for (size_t i = 0; target->values.items && i < count; i++)
        if (!mlp_word_of_number(&target->values.items[target->values.count++], values[i], error))
            return false;
    return target->values.items != NULL;
}

static bool choose_task(mlp_draft *draft, mlp_error *error) {
    mlp_table *table = draft->table;
    mlp_task task = draft->options->task;
    for (size_t i = 0; i < table->target_count; i++)
        if (table->columns[table->targets[i]].is_text &&
            (table->target_count > 1 || task == MLP_REGRESSION))
            return MLP_REFUSE(error,
                              "the target '%.60s' is text, so it must be the only target, and the "
                              "task classification",
                              table->columns[table->targets[i]].name.text);
    if (table->target_count != 1)
        return task == MLP_ANY_TASK || (task == MLP_REGRESSION && table->target_count > 1) ||
               MLP_REFUSE(error, "task = \"%s\" needs one target, and there are %zu",
                          mlp_task_names[task], table->target_count);
    mlp_column *target = &table->columns[table->targets[0]];
    size_t count = target->values.count;
    bool are_whole = false, ok = true;
    double *values = target->is_text || task == MLP_REGRESSION
                         ? NULL
                         : distinct_values(&table->data, target, &count, &are_whole, error);
    if (!values && !target->is_text)
        return task == MLP_REGRESSION;
    bool are_few = count <= MOST_IMPLIED_CLASSES && count > 1 &&
                   table->data.rows >= FEWEST_ROWS_PER_CLASS * count;
    table->classifies = target->is_text || task == MLP_CLASSIFICATION || count == 2 ||
                        (are_whole && (draft->has_labels || are_few));
    if (table->classifies && values && count > 2 && task == MLP_ANY_TASK && !draft->has_labels)
        mlp_draft_note(draft, "to predict it as a number, give task = \"regression\"");
    if (table->classifies && count > MLP_MAX_CLASSES)
        ok = MLP_REFUSE(error, "%s has %zu different labels and the limit is %d", draft->path,
                        count, MLP_MAX_CLASSES);
    else if (table->classifies && values)
        ok = list_labels(target, values, count, error);
    free(values);
    return ok;
}

/* One-hot rows are one label: the number of the column that holds the 1. */
static void merge_one_hot(mlp_draft *draft) {
    mlp_block *y = &draft->targets;
    if (y->cols < 2 || draft->options->task == MLP_REGRESSION ||
        (!y->numbers && y->cols > UINT8_MAX))
        return;
    for (size_t row = 0; row < y->rows; row++) {
        size_t ones = 0, zeros = 0;
        for (size_t col = 0; col < y->cols; col++) {
            ones += mlp_block_cell(y, row, col) == 1;
            zeros += mlp_block_cell(y, row, col) == 0;
        }
        if (ones != 1 || zeros != y->cols - 1)
            return;
    }
    for (size_t row = 0; row < y->rows; row++) {
        size_t hot = 0;
        while (mlp_block_cell(y, row, hot) == 0)
            hot++;
        if (y->numbers)
            y->numbers[row] = (double)hot + 1;
        else
            y->bytes[row] = (uint8_t)(hot + 1);
    }
    y->cols = 1;
    draft->has_labels = true;
}

bool mlp_draft_finish(mlp_draft *draft, mlp_error *error) {
    mlp_table *table = draft->table;
    bool is_delimited = draft->texts != NULL;
    merge_one_hot(draft);
    if (!table->columns && !mlp_draft_name_columns(draft, NULL, error))
        return false;
    uint8_t *flags = mlp_alloc_zeroed(2, table->column_count, error);
    uint8_t *is_filled = flags ? flags + table->column_count : NULL;
    bool ok = flags && assign_roles(draft, flags, error) && settle_types(draft, flags, error);
    if (ok) {
        attach(table, &draft->cells, 0, 0);
        attach(table, &draft->targets, draft->cells.cols, 1);
    }
    ok = ok && drop_rows_without_targets(draft, error) && find_gaps(draft, is_filled, error) &&
         choose_features(draft, flags, is_filled, is_delimited, error) && choose_task(draft, error);
    free(flags);
    if (ok && table->columns[0].cells.bytes && draft->cells.dimensions >= 3 &&
        table->features == draft->cells.cols) {
        table->image_height = draft->cells.second_size;
        table->image_width = table->features / table->image_height;
    }
    size_t notes_size = strlen(draft->notes) + 1;
    table->notes = ok ? mlp_alloc(notes_size, 1, error) : NULL;
    return table->notes && memcpy(table->notes, draft->notes, notes_size);
}
