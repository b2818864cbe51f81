/* Finds the cells of each field of an encoding in a table or a matrix. */
#include "fail.h"
#include "feed.h"
#include "rows.h"
#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *mlp_cell_text(const mlp_feed *feed, const mlp_source_column *source, size_t row,
                          char number[32]) {
    double cell = mlp_data_cell(&feed->data, source->cells, row);
    if (source->column && source->column->is_text && !isnan(cell))
        return source->column->values.items[(size_t)cell].text;
    mlp_spell_number(cell, number);
    return number;
}

static bool is_text(const mlp_source_column *source) {
    return source->column && source->column->is_text;
}

/* A matrix holds the places of a feature's categories, but the values of labels. */
static size_t place_of_number(const mlp_field *field, double cell, bool is_place) {
    if (!is_place)
        return mlp_words_find_number(&field->categories, cell);
    return cell >= 0 && cell < (double)field->categories.count && cell == floor(cell)
               ? (size_t)cell
               : field->categories.count;
}

static bool find_slots(const mlp_feed *feed, const mlp_field *field, mlp_source_column *source,
                       bool is_place, mlp_error *error) {
    size_t texts = is_text(source) ? source->column->values.count : 0,
           unknown = field->categories.count;
    size_t *places = mlp_alloc(texts, sizeof *places, error);
    source->slots = places ? mlp_alloc(feed->data.rows, sizeof *source->slots, error) : NULL;
    for (size_t i = 0; source->slots && i < texts; i++)
        places[i] = mlp_words_find(&field->categories, &source->column->values.items[i]);
    for (size_t row = 0; source->slots && row < feed->data.rows; row++) {
        double cell = mlp_data_cell(&feed->data, source->cells, row);
        if (isnan(cell)) {
            source->slots[row] = field->knows_gaps ? (int32_t)unknown : MLP_UNSEEN;
        } else {
            size_t place =
                is_text(source) ? places[(size_t)cell] : place_of_number(field, cell, is_place);
            source->slots[row] = place == unknown ? MLP_UNSEEN : (int32_t)place;
        }
    }
    free(places);
    return source->slots != NULL;
}

static bool connect(const mlp_feed *feed, const mlp_field *field, mlp_source_column *source,
                    bool is_place, mlp_error *error) {
    if (field->is_category)
        return find_slots(feed, field, source, is_place, error);
    if (!is_text(source))
        return true;
    const mlp_words *values = &source->column->values;
    for (size_t i = 0; i < values->count; i++)
        if (isnan(values->items[i].number))
            return MLP_REFUSE(
                error, "the net takes numbers in column '%.80s', but the data has '%.80s' there",
                field->name.text, values->items[i].text);
    return MLP_REFUSE(error,
                      "the net takes numbers in column '%.80s', but the data has categories there; "
                      "read it without `categorical`",
                      field->name.text);
}

typedef struct {
    mlp_word name; /* first, for mlp_compare_keys */
    const mlp_column *column;
} named_column;

/* The table's columns in the order of their names. */
typedef struct {
    named_column *sorted;
    mlp_words names;
} directory;

static bool open_directory(directory *d, const mlp_table *table, mlp_error *error) {
    d->sorted = mlp_alloc(table->column_count, sizeof *d->sorted, error);
    d->names = (mlp_words){table->column_count,
                           mlp_alloc(table->column_count, sizeof(mlp_word), error), false};
    if (!d->sorted || !d->names.items)
        return false;
    for (size_t i = 0; i < table->column_count; i++)
        d->sorted[i] = (named_column){table->columns[i].name, &table->columns[i]};
    qsort(d->sorted, table->column_count, sizeof *d->sorted, mlp_compare_keys);
    for (size_t i = 0; i < table->column_count; i++)
        d->names.items[i] = d->sorted[i].name;
    return true;
}

static bool match_by_name(const mlp_table *table, const mlp_field *fields,
                          mlp_source_column *sources, size_t count, mlp_error *error) {
    directory d;
    bool ok = open_directory(&d, table, error);
    for (size_t i = 0; ok && i < count; i++) {
        size_t found = mlp_words_find(&d.names, &fields[i].name);
        ok = found < d.names.count || MLP_REFUSE(error,
                                                 "the data has no column '%.80s', which the net "
                                                 "was trained with; net.encoding lists them",
                                                 fields[i].name.text);
        if (ok)
            sources[i].column = d.sorted[found].column;
    }
    free(d.sorted);
    free(d.names.items);
    return ok;
}

/* The file is laid out like the one that the net learned from, with or without its targets, or it
 * holds just the features. */
static bool match_by_place(const mlp_encoding *encoding, const mlp_table *table,
                           mlp_source_column *sources, mlp_error *error) {
    if (table->is_sparse && encoding->is_zero_based && !table->is_zero_based)
        return MLP_REFUSE(error, "the net was trained on a LIBSVM file with indices from 0, and "
                                 "this one has no index 0; read it with zero_based = true");
    size_t count = encoding->feature_count, others = table->column_count - table->target_count;
    bool is_alike =
        table->column_count == encoding->file_columns && others != count && !table->is_sparse;
    bool lacks_targets =
        others == encoding->file_columns - encoding->target_count && others != count;
    bool is_padded = table->is_sparse && others < count;
    if (!is_alike && !lacks_targets && others != count && !is_padded && table->features != count)
        return MLP_REFUSE(error,
                          "the data has %zu columns besides its targets, but the net was trained "
                          "on %zu features in a file of %zu columns",
                          others, count, encoding->file_columns);
    bool skips_ignored = !is_alike && !lacks_targets && others > count;
    const mlp_column *column = table->columns, *end = column + table->column_count;
    for (size_t i = 0, passed = 0; i < count; i++) {
        size_t wanted = is_alike || lacks_targets ? encoding->fields[i].place : i;
        for (size_t t = 0; !is_alike && lacks_targets && t < encoding->target_count; t++)
            wanted -= encoding->fields[count + t].place < encoding->fields[i].place;
        for (; column < end && !sources[i].column; column++)
            if (is_alike || column->role == MLP_FEATURE ||
                (column->role == MLP_IGNORED && !skips_ignored))
                sources[i].column = passed++ == wanted ? column : NULL;
    }
    return true;
}

static bool lie_side_by_side(const mlp_feed *feed) {
    const mlp_column *first = feed->features[0].column;
    for (size_t i = 0; i < feed->feature_count; i++)
        if (!first || feed->features[i].column != first + i || feed->features[i].slots ||
            first[i].cells.stride != first->cells.stride ||
            (first->cells.bytes ? first[i].cells.bytes != first->cells.bytes + i
                                : first[i].cells.numbers != first->cells.numbers + i))
            return false;
    return true;
}

static bool check_input_width(const mlp_feed *feed, mlp_error *error) {
    const mlp_encoding *encoding = feed->encoding;
    const mlp_table *table = feed->data.table;
    mlp_matrix x = feed->data.x;
    size_t inputs = feed->net->config.inputs, cols = encoding ? encoding->feature_count : inputs;
    if (feed->own_encoding && mlp_encoding_inputs(encoding) != inputs)
        return MLP_REFUSE(error,
                          "the data has %zu inputs a row, but the net takes %zu; build it as "
                          "mlp.net{data.inputs, ...}",
                          mlp_encoding_inputs(encoding), inputs);
    if (!table && x.cols != cols)
        return MLP_REFUSE(error,
                          "x is %zu×%zu, but the net takes %zu×%zu: a row for each sample, a "
                          "column for each input%s",
                          x.rows, x.cols, x.rows, cols,
                          x.rows == cols ? "; its transpose x:t() would fit" : "");
    if (table && encoding && table->image_width && encoding->image_width &&
        table->image_width != encoding->image_width)
        return MLP_REFUSE(error, "these images are %zu×%zu, but the net was trained on %zu×%zu",
                          table->image_height, table->image_width, encoding->image_height,
                          encoding->image_width);
    return true;
}

static bool has_categories(const mlp_encoding *encoding) {
    for (size_t i = 0; encoding && i < encoding->feature_count; i++)
        if (encoding->fields[i].is_category)
            return true;
    return false;
}

static bool find_features(mlp_feed *feed, mlp_error *error) {
    const mlp_encoding *encoding = feed->encoding;
    const mlp_table *table = feed->data.table;
    if (table && encoding->has_names && table->has_names)
        return match_by_name(table, encoding->fields, feed->features, encoding->feature_count,
                             error);
    return !table || match_by_place(encoding, table, feed->features, error);
}

bool mlp_match_features(mlp_feed *feed, mlp_error *error) {
    static const double ZERO = 0;
    const mlp_encoding *encoding = feed->encoding;
    const mlp_table *table = feed->data.table;
    if (!check_input_width(feed, error))
        return false;
    if (!encoding || (!table && !has_categories(encoding))) {
        feed->dense = mlp_matrix_column(feed->data.x, 0);
        return true;
    }
    feed->features = mlp_alloc_zeroed(encoding->feature_count, sizeof *feed->features, error);
    feed->feature_count = encoding->feature_count;
    bool ok = feed->features && find_features(feed, error);
    for (size_t i = 0; ok && i < encoding->feature_count; i++) {
        mlp_source_column *source = &feed->features[i];
        if (table)
            source->cells = source->column ? source->column->cells : (mlp_cells){.numbers = &ZERO};
        else
            source->cells = mlp_matrix_column(feed->data.x, i);
        ok = connect(feed, &encoding->fields[i], source, !table, error);
    }
    if (ok && lie_side_by_side(feed)) {
        feed->dense = feed->features[0].cells;
        free(feed->features);
        feed->features = NULL;
    }
    return ok;
}

static bool refuse_without_target(const mlp_table *table, mlp_error *error) {
    char names[600] = "";
    size_t listed = 0;
    for (size_t used = 0; listed < table->column_count && used < sizeof names - 100; listed++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%.60s", listed ? ", " : "",
                                 table->columns[listed].name.text);
    return MLP_REFUSE(error,
                      "this data has no targets; read it with {target = a column} or {labels = a "
                      "second file}. Its columns are %s%s",
                      names, listed < table->column_count ? " and more" : "");
}

static bool find_targets(mlp_feed *feed, mlp_error *error) {
    const mlp_encoding *encoding = feed->encoding;
    const mlp_table *table = feed->data.table;
    size_t count = encoding->target_count;
    if (encoding->has_names && table->has_names) {
        const mlp_field *fields = encoding->fields + encoding->feature_count;
        if (!match_by_name(table, fields, feed->targets, count, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (table->target_count > 0 && feed->targets[i].column->role != MLP_TARGET)
                return MLP_REFUSE(
                    error,
                    "the net was trained to predict '%.80s', which is not a target of this data",
                    fields[i].name.text);
        return true;
    }
    if (table->target_count != count)
        return table->target_count == 0
                   ? refuse_without_target(table, error)
                   : MLP_REFUSE(error, "the data has %zu targets, but the net was trained on %zu",
                                table->target_count, count);
    for (size_t i = 0; i < count; i++)
        feed->targets[i].column = &table->columns[table->targets[i]];
    return true;
}

/* A y that is not one column of labels, or one column per number, is left to the shape check. */
bool mlp_match_targets(mlp_feed *feed, mlp_error *error) {
    const mlp_encoding *encoding = feed->encoding;
    const mlp_table *table = feed->data.table;
    const mlp_words *labels = mlp_encoding_labels(encoding);
    if (table && (!encoding || encoding->target_count == 0))
        return refuse_without_target(table, error);
    if (!table && (!encoding || feed->data.y.cols != encoding->target_count ||
                   (labels && !labels->are_numbers)))
        return true;
    feed->targets = mlp_alloc_zeroed(encoding->target_count, sizeof *feed->targets, error);
    feed->target_count = encoding->target_count;
    bool ok = feed->targets && (!table || find_targets(feed, error));
    for (size_t i = 0; ok && i < encoding->target_count; i++) {
        mlp_source_column *source = &feed->targets[i];
        source->cells = table ? source->column->cells : mlp_matrix_column(feed->data.y, i);
        ok = connect(feed, &encoding->fields[encoding->feature_count + i], source, false, error);
    }
    return ok;
}

static void note_unseen(const mlp_feed *feed, size_t feature, char *note, size_t size) {
    const mlp_source_column *source = &feed->features[feature];
    size_t count = 0, first = 0, used = strlen(note);
    for (size_t row = 0; row < feed->data.rows; row++)
        if (source->slots[row] == MLP_UNSEEN && count++ == 0)
            first = row;
    char number[MLP_NUMBER_SIZE];
    bool is_gap = isnan(mlp_data_cell(&feed->data, source->cells, first));
    if (count > 0)
        snprintf(note + used, size - used,
                 "%scolumn '%.60s' has a category that the net has not seen in %zu row%s (first "
                 "%s%.60s%s, row %zu); it counts as none",
                 used ? "\n" : "", feed->encoding->fields[feature].name.text, count,
                 count == 1 ? "" : "s", is_gap ? "" : "'",
                 is_gap ? "a gap" : mlp_cell_text(feed, source, first, number), is_gap ? "" : "'",
                 first + 1);
}

bool mlp_net_find_unseen(const mlp_net *net, const mlp_data *data, char *note, size_t size,
                         mlp_error *error) {
    note[0] = '\0';
    if (!has_categories(net->encoding))
        return true;
    mlp_feed feed = {.net = net, .data = *data, .encoding = net->encoding};
    bool ok = mlp_match_features(&feed, error);
    for (size_t i = 0; ok && feed.features && i < feed.feature_count; i++)
        if (feed.features[i].slots)
            note_unseen(&feed, i, note, size);
    mlp_feed_close(&feed);
    return ok;
}
