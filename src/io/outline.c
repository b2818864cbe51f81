/* Which of a delimited file's first rows are titles, the header, and the start of the data. */
#include "dialect.h"

#include "alloc.h"
#include "fail.h"

#include <stdlib.h>

typedef struct {
    const mlp_sample *sample;
    mlp_draft *draft;
    size_t count;     /* of rows */
    bool *is_numeric; /* for each column, as the last rows show */
    size_t numeric_count;
} page;

static const mlp_sample_row *row_at(const page *p, size_t index) {
    return &p->sample->rows[index];
}

static bool is_word(const char *text) {
    return !mlp_is_gap(text, strlen(text)) && !mlp_is_any_number(text);
}

static void find_numeric_columns(page *p) {
    for (size_t col = 0; col < p->sample->width; col++) {
        size_t numbers = 0, words = 0;
        for (size_t i = p->count / 2; i < p->count; i++) {
            const char *text = mlp_sample_cell(row_at(p, i), col);
            numbers += mlp_is_any_number(text);
            words += is_word(text);
        }
        p->is_numeric[col] = numbers > 0 && 2 * numbers >= words;
        p->numeric_count += p->is_numeric[col];
    }
}

static size_t count_where_numeric(const page *p, const mlp_sample_row *row,
                                  bool (*test)(const char *)) {
    size_t count = 0;
    for (size_t col = 0; col < p->sample->width; col++)
        count += p->is_numeric[col] && test(mlp_sample_cell(row, col));
    return count;
}

/* Whether one of its words stands again further down in the same column, as categories do. */
static bool recurs(const page *p, size_t index) {
    for (size_t col = 0; col < p->sample->width; col++) {
        const char *text = mlp_sample_cell(row_at(p, index), col);
        if (p->is_numeric[col] || !is_word(text))
            continue;
        for (size_t i = index + 1; i < p->count; i++)
            if (strcmp(text, mlp_sample_cell(row_at(p, i), col)) == 0)
                return true;
    }
    return false;
}

/* As wide as the table, and not a title that a spreadsheet has padded with separators. */
static bool is_full(const page *p, const mlp_sample_row *row) {
    size_t width = p->sample->width;
    return row->width + 1 >= width && (width > 2 || row->width >= width) &&
           (2 * row->filled > width || row->filled > 2);
}

/* A few names tell as much as all, and a list can be as long as the row. */
static bool is_named_by(const mlp_sample_row *row, mlp_column_list list) {
    enum { MOST_NAMES = 16 };
    for (size_t i = 0; i < mlp_min(list.count, MOST_NAMES); i++)
        for (size_t col = 0; list.items[i].name && col < row->width; col++)
            if (g_ascii_strcasecmp(list.items[i].name, mlp_sample_cell(row, col)) == 0)
                return true;
    return false;
}

static bool holds_given_name(const page *p, const mlp_sample_row *row) {
    const mlp_read_options *options = p->draft->options;
    return row->width + 1 >= p->sample->width &&
           (is_named_by(row, options->targets) || is_named_by(row, options->ignored) ||
            is_named_by(row, options->categorical));
}

/* Cell i of the row or column, as a whole number, is first + i. */
static bool counts_from(const char *text, size_t first, size_t i) {
    return g_ascii_isdigit(*text) && strspn(text, "0123456789") == strlen(text) &&
           strtoul(text, NULL, 10) == first + i;
}

/* pandas heads unnamed columns 0, 1, 2, even above fractions. */
static bool is_pandas_header(const page *p, size_t index) {
    const mlp_sample_row *row = row_at(p, index);
    size_t first = !*mlp_sample_cell(row, 0);
    size_t fractions = 0;
    for (size_t col = first; col < row->width; col++) {
        if (!counts_from(mlp_sample_cell(row, col), 0, col - first))
            return false;
        fractions +=
            index + 1 < p->count && strchr(mlp_sample_cell(row_at(p, index + 1), col), '.');
    }
    return row->width >= 3 && 2 * fractions > row->width;
}

static bool is_data(const page *p, size_t index) {
    const mlp_sample_row *row = row_at(p, index);
    if (holds_given_name(p, row) || is_pandas_header(p, index))
        return false;
    size_t numbers = count_where_numeric(p, row, mlp_is_any_number);
    size_t words = count_where_numeric(p, row, is_word);
    bool is_wide = row->width == p->sample->width || row->numbers == row->filled;
    return (is_wide && numbers > words &&
            (is_full(p, row) || row->numbers == row->filled || row->filled > 2 ||
             !is_word(mlp_sample_cell(row, 0)))) ||
           (is_full(p, row) && (row->numbers > 0 || words == 0) && recurs(p, index));
}

/* A line of units has no numbers and no categories. */
static bool is_subheading(const page *p, size_t index) {
    const mlp_sample_row *row = row_at(p, index);
    size_t words = count_where_numeric(p, row, is_word);
    for (size_t col = 0; words > 0 && col < p->sample->width; col++)
        if (p->is_numeric[col] && g_ascii_isdigit(*mlp_sample_cell(row, col)))
            return false;
    return row->numbers == 0 && words > 0 && (words > 1 || row->filled == 1) && !recurs(p, index);
}

static bool pick_header(const page *p, size_t end, size_t *best, mlp_error *error) {
    size_t rival = end;
    *best = end;
    for (size_t i = 0; i < end; i++) {
        const mlp_sample_row *row = row_at(p, i);
        if (holds_given_name(p, row) && is_full(p, row)) {
            *best = i;
            return true;
        }
        bool is_candidate = is_full(p, row) || (i + 1 == end && *best == end && row->filled > 1) ||
                            holds_given_name(p, row) ||
                            (i + 1 == end && *best == end && row->width == p->sample->width &&
                             !*mlp_sample_cell(row, 0));
        if (!is_candidate || (*best < end && row->filled < row_at(p, *best)->filled))
            continue;
        bool is_equal = *best < end && row->filled == row_at(p, *best)->filled;
        if (is_equal &&
            (p->numeric_count == 0 || (row->numbers > 0 && row_at(p, *best)->numbers == 0)))
            break;
        rival = is_equal && row_at(p, *best)->numbers == 0 ? *best : end;
        *best = i;
    }
    return rival == end ||
           MLP_REFUSE(error,
                      "%s: lines %zu and %zu both look like the header; name a column in target, "
                      "or give skip = N and header = true to start at line N + 1",
                      p->draft->path, row_at(p, rival)->line, row_at(p, *best)->line);
}

static bool has_row_names(const page *p, const mlp_outline *outline) {
    if (outline->header->width + 1 != p->sample->width || p->count - outline->first_data < 3)
        return false;
    for (size_t i = outline->first_data; i < p->count; i++)
        if (!counts_from(mlp_sample_cell(row_at(p, i), 0), 1, i - outline->first_data))
            return false;
    return true;
}

static void note_skipped(const page *p, size_t first, size_t end, const char *role) {
    if (first >= end)
        return;
    const mlp_sample_row *row = row_at(p, first);
    size_t col = 0;
    while (!*mlp_sample_cell(row, col))
        col++;
    const char *text = mlp_sample_cell(row, col);
    char *start = g_utf8_make_valid(text, (gssize)strnlen(text, 44));
    if (end - first == 1)
        mlp_draft_note(p->draft, "skipped line %zu ('%.40s') %s", row->line, start, role);
    else
        mlp_draft_note(p->draft, "skipped lines %zu ('%.40s') to %zu %s", row->line, start,
                       row_at(p, end - 1)->line, role);
    g_free(start);
}

static bool outline_page(page *p, mlp_outline *outline, mlp_error *error) {
    const mlp_read_options *options = p->draft->options;
    size_t end = 0, header = 0;
    while (end < p->count && !is_data(p, end))
        end++;
    if (options->header == MLP_YES && (end == 0 || options->skip > 0))
        end = MAX(end, 1);
    else if (options->header == MLP_NO)
        header = end;
    else if (!pick_header(p, end, &header, error))
        return false;
    if (header < end) {
        outline->header = row_at(p, header);
        for (outline->first_data = header + 1;
             outline->first_data < end && is_subheading(p, outline->first_data);)
            outline->first_data++;
        outline->has_row_names = has_row_names(p, outline);
        note_skipped(p, 0, header, "above the header");
        note_skipped(p, header + 1, outline->first_data, "below the header");
        return true;
    }
    while (outline->first_data < end && row_at(p, outline->first_data)->numbers == 0 &&
           !is_full(p, row_at(p, outline->first_data)))
        outline->first_data++;
    note_skipped(p, 0, outline->first_data, "above the table");
    return true;
}

bool mlp_find_outline(const mlp_sample *sample, mlp_draft *draft, mlp_outline *outline,
                      mlp_error *error) {
    page p = {sample, draft, sample->count,
              .is_numeric = mlp_alloc(sample->width, sizeof(bool), error)};
    if (!p.is_numeric)
        return false;
    *outline = (mlp_outline){0};
    find_numeric_columns(&p);
    bool ok = outline_page(&p, outline, error);
    free(p.is_numeric);
    return ok;
}
