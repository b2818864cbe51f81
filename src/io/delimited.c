/* Delimited text: a look at the first rows, then one pass over all of them. */
#include "alloc.h"
#include "dialect.h"
#include "fail.h"
#include "splitter.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    mlp_splitter splitter; /* first, so that a callback can reach the rest */
    mlp_draft *draft;
    size_t filled;      /* cells of this row that are not empty */
    bool is_all_words;  /* none of them is a number */
    size_t most_cells;  /* that the table has held, with those of rows that were then dropped */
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

static bool intern(reader *r, const char *text, double *cell) {
    const mlp_splitter *s = &r->splitter;
    const mlp_spellings *known = &r->draft->texts[s->cells].spellings;
    size_t count = known->count;
    return mlp_draft_intern(r->draft, s->cells, text, s->line, cell, s->error) &&
           (known->count == count || g_utf8_validate(text, -1, NULL) ||
            refuse_encoding(r->draft, s->line, s->error));
}

static bool take_cell(mlp_splitter *splitter, const char *text, size_t length) {
    reader *r = (reader *)splitter;
    mlp_draft *draft = r->draft;
    size_t col = splitter->cells;
    if (col >= draft->cells.cols)
        return length == 0 || refuse_width(r, splitter->line, col + 1);
    double cell = NAN;
    bool is_number = mlp_parse_number(text, length, draft->style, &cell);
    r->filled += length > 0;
    r->is_all_words = r->is_all_words && !is_number;
    if (!is_number && mlp_is_gap(text, length))
        cell = NAN;
    else if ((!is_number || draft->texts[col].is_spelled) && !intern(r, text, &cell))
        return false;
    return mlp_block_add(&draft->cells, cell, splitter->error);
}

static bool take_row(mlp_splitter *splitter) {
    reader *r = (reader *)splitter;
    mlp_block *cells = &r->draft->cells;
    bool is_short = splitter->cells < cells->cols;
    bool is_note = is_short && r->filled == 1 && r->is_all_words;
    bool is_kept = !is_note && r->filled > 0;
    r->filled = 0;
    r->is_all_words = true;
    if (is_note && !r->footer_line)
        r->footer_line = splitter->line;
    if (is_kept && r->footer_line)
        return refuse_width(r, r->footer_line, 1);
    if (is_kept && is_short)
        return refuse_width(r, splitter->line, splitter->cells);
    cells->rows += is_kept;
    cells->count = cells->rows * cells->cols;
    r->last_line = is_kept ? splitter->line : r->last_line;
    return true;
}

static bool is_called_total(const mlp_draft *draft, size_t row, size_t line) {
    static const char PATTERN[] =
        "^((grand|sub) ?)?(totals?|sum|average|mean|summe|gesamt|totale?|合计|总计|合計):?$";
    static GRegex *total;
    for (size_t col = 0, place; col < draft->cells.cols; col++) {
        if (!mlp_is_text_cell(mlp_block_cell(&draft->cells, row, col), &place))
            continue;
        const mlp_spelling *spelling = draft->texts[col].spellings.all[place];
        if (spelling->first_line == line && mlp_matches(&total, PATTERN, spelling->text))
            return true;
    }
    return false;
}

/* Several columns whose last number is the sum of several above it are no accident. */
static bool is_sum_of_rows_above(const mlp_block *cells, size_t last) {
    size_t sums = 0;
    for (size_t col = 0; col < cells->cols; col++) {
        double total = mlp_block_cell(cells, last, col);
        double sum = 0, terms = 0;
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

static bool feed_rows(reader *r, mlp_source *source, mlp_error *error) {
    char bytes[1 << 16];
    size_t idle_bytes = 0;
    for (size_t got = sizeof bytes; got == sizeof bytes;) {
        if (!mlp_source_read(source, bytes, sizeof bytes, &got, error) ||
            !mlp_splitter_feed(&r->splitter, bytes, got))
            return false;
        size_t cells = r->draft->cells.count;
        bool is_idle = cells <= r->most_cells && r->splitter.lines_to_skip == 0;
        r->most_cells = mlp_max(r->most_cells, cells);
        idle_bytes = is_idle ? idle_bytes + got : 0;
        if (idle_bytes > MLP_MAX_IDLE_BYTES)
            return mlp_refuse_idle(source, r->splitter.line, error);
    }
    return true;
}

static bool read_rows(mlp_source *source, mlp_draft *draft, char separator, size_t first_line,
                      mlp_error *error) {
    reader r = {
        .splitter = {take_cell, take_row, source->path, separator, first_line - 1, .error = error},
        .draft = draft,
        .is_all_words = true,
    };
    mlp_splitter_start(&r.splitter);
    bool ok = feed_rows(&r, source, error);
    ok = mlp_splitter_end(&r.splitter, ok) && ok;
    if (ok)
        drop_footer(&r);
    return ok;
}

/* Up to the last cell that is filled, among the first `most`. */
static size_t filled_width(const mlp_sample_row *row, size_t most) {
    size_t width = mlp_min(row->width, most);
    while (width > 0 && !*mlp_sample_cell(row, width - 1))
        width--;
    return width;
}

/* A last column without a name or a value is only a separator at the end of each line. */
static size_t count_columns(const mlp_sample *sample, const mlp_outline *outline) {
    const mlp_sample_row *header = outline->header;
    size_t most = header ? header->width + outline->has_row_names : sample->width;
    size_t width = header ? filled_width(header, most) : 1;
    for (size_t i = outline->first_data; i < sample->count; i++)
        width = mlp_max(width, filled_width(&sample->rows[i], most));
    return width;
}

static bool name_columns(mlp_draft *draft, const mlp_outline *outline, mlp_error *error) {
    if (!outline->header)
        return mlp_draft_name_columns(draft, NULL, error);
    const char **names = mlp_alloc_zeroed(draft->cells.cols, sizeof *names, error);
    bool ok = names != NULL;
    for (size_t col = outline->has_row_names; ok && col < draft->cells.cols; col++) {
        const char *name = mlp_sample_cell(outline->header, col - outline->has_row_names);
        bool is_commented = col == 0 && g_str_has_prefix(name, "# "); /* as NumPy writes it */
        names[col] = is_commented ? name + 2 : name;
        if (!g_utf8_validate(name, -1, NULL))
            ok = refuse_encoding(draft, outline->header->line, error);
    }
    ok = ok && mlp_draft_name_columns(draft, names, error);
    free((void *)names);
    return ok;
}

/* A column that may turn out to be text keeps how its numbers are spelled, as in 08123. */
static bool keep_spellings(mlp_draft *draft, const mlp_sample *sample, size_t first_data,
                           mlp_error *error) {
    double number;
    for (size_t i = first_data; i < sample->count; i++) {
        const mlp_sample_row *row = &sample->rows[i];
        for (size_t col = 0; col < mlp_min(row->width, draft->cells.cols); col++) {
            const char *text = mlp_sample_cell(row, col);
            if (!draft->texts[col].is_spelled && !mlp_is_gap(text, strlen(text)) &&
                !mlp_parse_number(text, strlen(text), draft->style, &number))
                draft->texts[col].is_spelled = true;
        }
    }
    for (size_t i = 0, col; i < draft->options->categorical.count; i++) {
        if (!mlp_draft_find_column(draft, draft->options->categorical.items[i], "categorical", &col,
                                   error))
            return false;
        draft->texts[col].is_spelled = true;
    }
    return true;
}

static void describe_format(mlp_draft *draft, const mlp_sample *sample) {
    static const char *const NAMES[128] = {
        [','] = "commas", [';'] = "semicolons", ['\t'] = "tabs", [' '] = "spaces"};
    char own[] = {'\'', sample->separator, '\'', '\0'};
    const char *name = NAMES[sample->separator & 127];
    bool is_parted = draft->cells.cols > 1;
    name = name ? name : own;
    g_snprintf(draft->table->format, sizeof draft->table->format, "text%s%s, %s%s",
               is_parted ? " parted by " : "", is_parted ? name : "",
               draft->table->has_names ? "with a header" : "no header",
               draft->style.decimal == ',' ? ", decimal commas" : "");
}

static bool refuse_no_data(const mlp_source *source, const mlp_sample *sample, mlp_error *error) {
    if (source->head.size >= MLP_MAX_HEAD_BYTES)
        return MLP_REFUSE(error,
                          "%s has no whole row of data within the limit of its first %d bytes; "
                          "save so wide a table as .npy",
                          source->path, MLP_MAX_HEAD_BYTES);
    if (sample->count == 0)
        return MLP_REFUSE(error, "%s is empty%s", source->path,
                          source->options->skip ? " after the skipped lines" : "");
    return MLP_REFUSE(
        error, "%s has a header but no rows of data; if that line is data, give header = false",
        source->path);
}

static bool prepare(const mlp_source *source, mlp_draft *draft, const mlp_sample *sample,
                    size_t *first_line, mlp_error *error) {
    mlp_outline outline = {0};
    if (sample->count > 0 && !mlp_find_outline(sample, draft, &outline, error))
        return false;
    if (outline.first_data == sample->count)
        return refuse_no_data(source, sample, error);
    *first_line = sample->rows[outline.first_data].line;
    draft->cells.cols = count_columns(sample, &outline);
    draft->texts = mlp_alloc_zeroed(draft->cells.cols, sizeof *draft->texts, error);
    if (!draft->texts || !name_columns(draft, &outline, error) ||
        !mlp_find_number_style(sample, outline.first_data, draft, error))
        return false;
    describe_format(draft, sample);
    return keep_spellings(draft, sample, outline.first_data, error);
}

bool mlp_read_delimited(mlp_source *source, mlp_draft *draft, mlp_error *error) {
    mlp_sample sample = {0};
    size_t first_line = 0;
    bool ok = mlp_take_sample(source, &sample, error) &&
              prepare(source, draft, &sample, &first_line, error);
    mlp_sample_free(&sample);
    return ok && read_rows(source, draft, sample.separator, first_line, error) &&
           (draft->cells.rows > 0 || MLP_REFUSE(error, "%s has no rows of data", draft->path));
}
