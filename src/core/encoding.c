#include "encoding_internal.h"

#include "alloc.h"
#include "facts.h"
#include "fail.h"
#include "words.h"

#include <stdlib.h>

mlp_encoding *mlp_encoding_new(size_t features, size_t targets, mlp_error *error) {
    mlp_encoding *encoding =
        mlp_alloc_zeroed(1, sizeof *encoding + (features + targets) * sizeof(mlp_field), error);
    if (encoding)
        *encoding = (mlp_encoding){.feature_count = features,
                                   .target_count = targets,
                                   .fields = (mlp_field *)(encoding + 1)};
    return encoding;
}

void mlp_encoding_free(mlp_encoding *encoding) {
    for (size_t i = 0; encoding && i < encoding->feature_count + encoding->target_count; i++) {
        free(encoding->fields[i].name.text);
        mlp_words_free(&encoding->fields[i].categories);
    }
    free(encoding);
}

mlp_encoding *mlp_encoding_copy(const mlp_encoding *encoding, mlp_error *error) {
    mlp_encoding *copy = mlp_encoding_new(encoding->feature_count, encoding->target_count, error);
    if (!copy)
        return NULL;
    mlp_field *fields = copy->fields;
    *copy = *encoding;
    copy->fields = fields;
    for (size_t i = 0; i < encoding->feature_count + encoding->target_count; i++) {
        const mlp_field *field = &encoding->fields[i];
        fields[i] = *field;
        fields[i].name = (mlp_word){0};
        if (!mlp_words_copy(&fields[i].categories, &field->categories, NULL, error) ||
            !mlp_word_copy(&fields[i].name, &field->name, error)) {
            mlp_encoding_free(copy);
            return NULL;
        }
    }
    return copy;
}

size_t mlp_encoding_inputs(const mlp_encoding *encoding) {
    size_t inputs = 0;
    for (size_t i = 0; i < encoding->feature_count; i++)
        inputs += encoding->fields[i].width;
    return inputs;
}

/* Welford's running mean and sum of squared deviations, in units of the first value that is not 0,
 * so that huge numbers do not overflow. */
typedef struct {
    double count, unit, mean, spread, low, high;
} tally;

static void add_value(tally *t, double value) {
    t->low = t->count == 0 || value < t->low ? value : t->low;
    t->high = t->count == 0 || value > t->high ? value : t->high;
    if (t->unit == 0 && value != 0)
        t->unit = fabs(value) > 1e100 ? 0x1p-500 : 1;
    double from_old_mean = value * t->unit - t->mean;
    t->mean += from_old_mean / ++t->count;
    t->spread += from_old_mean * (value * t->unit - t->mean);
}

/* A constant feature taught the net nothing, so it stays 0 whatever it holds later. */
static void standardize(mlp_field *field, const tally *t) {
    double deviation = t->low < t->high ? sqrt(t->spread / t->count) / t->unit : 0;
    field->offset = t->unit > 0 ? t->mean / t->unit : 0;
    field->factor = isnormal(deviation) ? 1 / deviation : 0;
}

/* An output with two ends gets targets that it can reach as they are, and others squeezed in. */
static void scale_target(mlp_field *field, const tally *t, mlp_activation output) {
    const mlp_activation_facts reach = mlp_activations[output];
    standardize(field, t);
    field->factor = field->factor > 0 ? field->factor : 1;
    if (isinf(reach.high)) {
        field->offset = isinf(reach.low) ? field->offset : t->low - 0.1 / field->factor;
    } else if (output == MLP_SOFTMAX || (t->low >= reach.low && t->high <= reach.high)) {
        field->offset = 0;
        field->factor = 1;
    } else {
        field->factor = t->low < t->high ? 0.8 * (reach.high - reach.low) / (t->high - t->low) : 1;
        field->offset = t->low / 2 + t->high / 2 - (reach.low + reach.high) / 2 / field->factor;
    }
}

/* Row by row, as the cells lie in memory. */
static bool learn_scaling(mlp_encoding *encoding, const mlp_data *data, mlp_activation output,
                          mlp_error *error) {
    size_t count = encoding->feature_count + encoding->target_count;
    size_t first = encoding->image_width ? encoding->feature_count : 0;
    tally *tallies = mlp_alloc_zeroed(count, sizeof *tallies, error);
    bool ok = tallies != NULL;
    for (size_t row = 0; ok && row < data->rows; row++) {
        for (size_t i = first; i < count; i++) {
            double cell =
                mlp_data_cell(data, data->table->columns[encoding->fields[i].place].cells, row);
            if (!isnan(cell))
                add_value(&tallies[i], cell);
        }
        ok = mlp_keep_going(error);
    }
    for (size_t i = first; ok && i < count; i++) {
        if (encoding->fields[i].is_category)
            continue;
        if (i < encoding->feature_count)
            standardize(&encoding->fields[i], &tallies[i]);
        else
            scale_target(&encoding->fields[i], &tallies[i], output);
    }
    free(tallies);
    return ok;
}

/* The width is the whole table's, so that one net fits every split of it. */
static bool learn_categories(mlp_field *field, const mlp_data *data, const mlp_column *column,
                             bool only_seen, mlp_error *error) {
    field->width = column->values.count + column->has_gaps;
    field->knows_gaps = column->has_gaps && !only_seen;
    if (!only_seen)
        return mlp_words_copy(&field->categories, &column->values, NULL, error);
    bool *seen = mlp_alloc_zeroed(column->values.count, sizeof *seen, error);
    for (size_t row = 0; seen && row < data->rows; row++) {
        double cell = mlp_data_cell(data, column->cells, row);
        if (isnan(cell))
            field->knows_gaps = true;
        else
            seen[(size_t)cell] = true;
    }
    bool ok = seen && mlp_words_copy(&field->categories, &column->values, seen, error);
    free(seen);
    return ok;
}

static bool describe_field(mlp_field *field, const mlp_data *data, size_t place, bool scales,
                           mlp_error *error) {
    const mlp_table *table = data->table;
    const mlp_column *column = &table->columns[place];
    bool is_target = column->role == MLP_TARGET;
    *field = (mlp_field){
        .place = place,
        .is_category = is_target ? table->classifies : column->is_text,
        .factor = table->image_width && !is_target ? 1 / 255.0 : 1,
        .width = 1,
    };
    return mlp_word_copy(&field->name, &column->name, error) &&
           (!field->is_category ||
            learn_categories(field, data, column, scales && !is_target, error));
}

mlp_encoding *mlp_encoding_learn(const mlp_data *data, bool scales, mlp_activation output,
                                 mlp_error *error) {
    const mlp_table *table = data->table;
    mlp_encoding *encoding = mlp_encoding_new(table->features, table->target_count, error);
    if (!encoding)
        return NULL;
    encoding->file_columns = table->column_count;
    encoding->has_names = table->has_names;
    encoding->is_zero_based = table->is_zero_based;
    encoding->image_height = table->image_height;
    encoding->image_width = table->image_width;
    mlp_field *field = encoding->fields;
    bool ok = true;
    for (size_t place = 0; ok && place < table->column_count; place++)
        if (table->columns[place].role == MLP_FEATURE)
            ok = describe_field(field++, data, place, scales, error);
    for (size_t i = 0; ok && i < table->target_count; i++)
        ok = describe_field(field++, data, table->targets[i], scales, error);
    if (ok && (!scales || learn_scaling(encoding, data, output, error)))
        return encoding;
    mlp_encoding_free(encoding);
    return NULL;
}
