/* Delimited text: a look at the first rows, then one pass over all of them. */
#include "alloc.h"
#include "dialect.h"
#include "fail.h"
#include "splitter.h"

#include <math.h>

typedef struct {
    mlp_splitter splitter; /* first, so that a callback can reach the rest */
    mlp_draft *draft;
    size_t filled;      /* cells of this row that are not empty */
    bool is_all_words;  /* none of them is a number */
    size_t last_line;   /* of the latest row that was kept */
    size_t footer_line; /* of a lone text after it, which only the end of the file can excuse */
} reader;

static bool refuse_encoding(const mlp_draft *draft, size_t line, mlp_error *error) {
    return MLP_REFUSE(error,
                      "%s, line %zu is not UTF-8 text; name its encoding, such as encoding = "
                      "\"windows-1252\", or save it as CSV UTF-8",
                      draft->path, line);
}

static bool refuse_width(const reader *r, size_t line, size_t cells) {
    size_t width = r->draft->cells.cols;
    return MLP_REFUSE(
        r->splitter.error,
        "%s, line %zu, column %zu: the row has %s%zu cell%s, but the table has %zu columns; %s",
        r->draft->path, line, mlp_min(cells, width) + 1, cells > width ? "at least " : "", cells,
        cells == 1 ? "" : "s", width,
        cells > width ? "a cell that holds the separator needs quotes"
                      : "write an empty cell for each gap");
}

static bool take_cell(mlp_splitter *splitter, char *text, size_t length) {
    reader *r = (reader *)splitter;
    mlp_draft *draft = r->draft;
    size_t col = splitter->cells;
    if (col >= draft->cells.cols)
        return length == 0 || refuse_width(r, splitter->line, col + 1);
    double cell = NAN;
    bool is_new = false, is_number = mlp_parse_number(text, length, draft->style, &cell);
    r->filled += length > 0;
    r->is_all_words = r->is_all_words && !is_number;
    if (!is_number || draft->spellings[col].all)
        cell = mlp_is_gap(text, length)
                   ? NAN
                   : mlp_draft_intern(draft, col, text, splitter->line, &is_new);
    if (is_new && !g_utf8_validate(text, -1, NULL))
        return refuse_encoding(draft, splitter->line, splitter->error);
    return mlp_block_add(&draft->cells, cell, splitter->error);
}

static bool take_row(mlp_splitter *splitter) {
    reader *r = (reader *)splitter;
    mlp_block *cells = &r->draft->cells;
    bool is_note = r->filled == 1 && r->is_all_words &&
                   splitter->cells<cells->cols, is_kept = r->filled> 0 && !is_note;
    r->filled = 0;
    r->is_all_words = true;
    if (is_note && !r->footer_line)
        r->footer_line = splitter->line;
    if (is_kept && (r->footer_line || splitter->cells < cells->cols))
        return refuse_width(r, r->footer_line ? r->footer_line : splitter->line,
                            r->footer_line ? 1 : splitter->cells);
    cells->rows += is_kept;
    cells->count = cells->rows * cells->cols;
    r->last_line = is_kept ? splitter->line : r->last_line;
    return true;
}

static bool is_called_total(const mlp_draft *draft, size_t row, size_t line) {
    for (size_t col = 0, place; col < draft->cells.cols; col++) {
        if (!mlp_is_text_cell(mlp_block_cell(&draft->cells, row, col), &place))
            continue;
        const mlp_spelling *spelling = draft->spellings[col].all->pdata[place];
        if (spelling->first_line == line &&
            g_regex_match_simple(
                "^((grand|sub) "
                "?)?(totals?|sum|average|mean|summe|gesamt|totale?|合计|总计|合計):?$",
                spelling->text, G_REGEX_CASELESS, 0))
            return true;
    }
    return false;
}

/* Several columns whose last number is the sum of several above it are no accident. */
static bool is_sum_of_rows_above(const mlp_block *cells, size_t last) {
    size_t sums = 0;
    for (size_t col = 0; col < cells->cols; col++) {
        double total = mlp_block_cell(cells, last, col), sum = 0, terms = 0;
        for (size_t row = 0; !isnan(total) && row < last; row++) {
            double cell = mlp_block_cell(cells, row, col);
            sum += isnan(cell) ? 0 : cell;
            terms += !isnan(cell) && cell != 0;
        }
        if (fabs(total - sum) > 1e-9 * fabs(sum))
            return false;
        sums += terms >= 3;
    }
    return sums >= 2;
}

static void drop_footer(reader *r) {
    mlp_draft *draft = r->draft;
    if (draft->cells.rows > 1 && (is_called_total(draft, draft->cells.rows - 1, r->last_line) ||
                                  is_sum_of_rows_above(&draft->cells, draft->cells.rows - 1))) {
        draft->cells.count = --draft->cells.rows * draft->cells.cols;
        mlp_draft_note(draft, "skipped line %zu, a row of totals", r->last_line);
    }
    if (r->footer_line)
        mlp_draft_note(draft, "skipped the text from line %zu on, below the table", r->footer_line);
}

static bool read_rows(mlp_source *source, mlp_draft *draft, char separator, size_t first_line,
                      mlp_error *error) {
    reader r = {{take_cell, take_row, source->path, separator, first_line - 1, error, .line = 0},
                .draft = draft,
                .is_all_words = true};
    char bytes[1 + (1 << 16)];
    size_t got = sizeof bytes - 1;
    bool ok = true;
    mlp_splitter_start(&r.splitter);
    while (ok && got == sizeof bytes - 1)
        ok = mlp_source_read(source, bytes + 1, sizeof bytes - 1, &got, error) &&
             mlp_splitter_feed(&r.splitter, bytes + 1, got);
    ok = mlp_splitter_end(&r.splitter, ok) && ok;
    if (ok)
        drop_footer(&r);
    return ok;
}

/* A last column without a name or a value is only a separator at the end of each line. */
static size_t count_columns(const mlp_sample *sample, const mlp_outline *outline) {
    size_t width =
        outline->header ? outline->header->cells->len + outline->has_row_names : sample->width;
    for (; width > 1; width--)
        for (size_t i = outline->first_data - (outline->header ? 1 : 0); i < sample->rows->len; i++)
            if (*mlp_sample_cell(outline->header && i < outline->first_data
                                     ? outline->header
                                     : mlp_sample_row_at(sample, i),
                                 width - 1))
                return width;
    return width;
}

static bool name_columns(mlp_draft *draft, const mlp_outline *outline, mlp_error *error) {
    if (!outline->header)
        return mlp_draft_name_columns(draft, NULL, error);
    char **names = g_new0(char *, draft->cells.cols);
    bool ok = true;
    for (size_t col = outline->has_row_names; ok && col < draft->cells.cols; col++) {
        const char *name = mlp_sample_cell(outline->header, col - outline->has_row_names);
        names[col] =
            (char *)name + (col == 0 && g_str_has_prefix(name, "# ") ? 2 : 0); /* NumPy's savetxt */
        ok =
            g_utf8_validate(name, -1, NULL) || refuse_encoding(draft, outline->header->line, error);
    }
    ok = ok && mlp_draft_name_columns(draft, names, error);
    g_free((void *)names);
    return ok;
}

/* A column that may turn out to be text keeps how its numbers are spelled, as in 08123. */
static bool keep_spellings(mlp_draft *draft, const mlp_sample *sample, size_t first_data,
                           mlp_error *error) {
    double number;
    for (size_t i = first_data; i < sample->rows->len; i++) {
        const mlp_sample_row *row = mlp_sample_row_at(sample, i);
        for (size_t col = 0; col < draft->cells.cols; col++) {
            const char *text = mlp_sample_cell(row, col);
            if (!draft->spellings[col].all && !mlp_is_gap(text, strlen(text)) &&
                !mlp_parse_number(text, strlen(text), draft->style, &number))
                mlp_draft_keep_spellings(draft, col);
        }
    }
    for (size_t i = 0, col; i < draft->options->categorical.count; i++) {
        if (!mlp_draft_find_column(draft, draft->options->categorical.items[i], "categorical", &col,
                                   error))
            return false;
        mlp_draft_keep_spellings(draft, col);
    }
    return true;
}

static void describe_format(mlp_draft *draft, const mlp_sample *sample) {
    static const char *const NAMES[128] = {
        [','] = "commas", [';'] = "semicolons", ['\t'] = "tabs", [' '] = "spaces"};
    char own[] = {'\'', sample->separator, '\'', '\0'};
    const char *name = NAMES[sample->separator & 127];
    g_snprintf(draft->table->format, sizeof draft->table->format, "text%s%s, %s%s",
               draft->cells.cols > 1 ? " parted by " : "",
               draft->cells.cols == 1 ? ""
               : name                 ? name
                                      : own,
               draft->table->has_names ? "with a header" : "no header",
               draft->style.decimal == ',' ? ", decimal commas" : "");
}

static bool prepare(mlp_draft *draft, const mlp_sample *sample, size_t *first_line,
                    mlp_error *error) {
    mlp_outline outline;
    if (sample->rows->len == 0)
        return MLP_REFUSE(error, "%s is empty%s", draft->path,
                          draft->options->skip ? " after the skipped lines" : "");
    if (!mlp_find_outline(sample, draft, &outline, error))
        return false;
    if (outline.first_data == sample->rows->len)
        return MLP_REFUSE(
            error, "%s has a header but no rows of data; if that line is data, give header = false",
            draft->path);
    *first_line = mlp_sample_row_at(sample, outline.first_data)->line;
    draft->cells.cols = count_columns(sample, &outline);
    draft->spellings = mlp_alloc_zeroed(draft->cells.cols, sizeof *draft->spellings, error);
    if (!draft->spellings || !name_columns(draft, &outline, error) ||
        !mlp_find_number_style(sample, outline.first_data, draft, error))
        return false;
    describe_format(draft, sample);
    return keep_spellings(draft, sample, outline.first_data, error);
}

bool mlp_read_delimited(mlp_source *source, mlp_draft *draft, mlp_error *error) {
    mlp_sample sample = {0};
    size_t first_line = 0;
    bool ok =
        mlp_take_sample(source, &sample, error) && prepare(draft, &sample, &first_line, error);
    mlp_sample_free(&sample);
    return ok && read_rows(source, draft, sample.separator, first_line, error) &&
           (draft->cells.rows > 0 || MLP_REFUSE(error, "%s has no rows of data", draft->path));
}
