/* The separator and the decimal mark. */
#include "dialect.h"

#include "fail.h"
#include "splitter.h"

enum { MOST_ROWS = 1000 };

typedef struct {
    mlp_splitter splitter; /* first, so that a callback can reach the rest */
    mlp_sample *sample;
    mlp_sample_row row;
} sampler;

static bool take_cell(mlp_splitter *splitter, char *text, size_t length) {
    mlp_sample_row *row = &((sampler *)splitter)->row;
    if (!row->cells)
        *row = (mlp_sample_row){.line = splitter->line,
                                .cells = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(row->cells, g_strdup(text));
    row->filled += length > 0;
    row->numbers += mlp_is_any_number(text);
    return row->cells->len <= MLP_MAX_COLUMNS ||
           MLP_REFUSE(splitter->error, "%s, line %zu has more than %d columns, which is the limit",
                      splitter->path, splitter->line, MLP_MAX_COLUMNS);
}

static bool take_row(mlp_splitter *splitter) {
    sampler *s = (sampler *)splitter;
    if (s->row.filled > 0)
        g_array_append_val(s->sample->rows, s->row);
    else
        g_ptr_array_unref(s->row.cells);
    s->row.cells = NULL;
    return s->sample->rows->len < MOST_ROWS;
}

/* Wide rows weigh more, so that a few lines of title cannot outvote a short table. */
static void find_width(mlp_sample *sample) {
    for (size_t i = 0; i < sample->rows->len; i++) {
        size_t width = mlp_sample_row_at(sample, i)->cells->len, rows = 0, numbers = 0;
        for (size_t j = i; j < sample->rows->len && width != sample->width; j++) {
            const mlp_sample_row *row = mlp_sample_row_at(sample, j);
            rows += row->cells->len == width;
            numbers += row->cells->len == width ? row->numbers : 0;
        }
        if (rows * MIN(width, 4) > sample->regular_rows * MIN(sample->width, 4)) {
            sample->width = width;
            sample->regular_rows = rows;
            sample->regular_numbers = numbers;
        }
    }
}

/* Takes as many rows as can be read with this separator. */
static bool split_head(const mlp_source *source, char separator, size_t skip, mlp_sample *sample,
                       mlp_error *error) {
    *sample = (mlp_sample){.separator = separator,
                           .rows = g_array_new(FALSE, FALSE, sizeof(mlp_sample_row))};
    sampler s = {{take_cell, take_row, source->path, separator, skip, error, .line = 0},
                 .sample = sample};
    char *copy = g_strconcat(" ", source->head + source->head_used, NULL);
    mlp_splitter_start(&s.splitter);
    bool ok = mlp_splitter_feed(&s.splitter, copy + 1, strlen(copy + 1));
    ok = mlp_splitter_end(&s.splitter, ok && source->is_head_whole) && ok;
    if (s.row.cells)
        g_ptr_array_unref(s.row.cells);
    g_free(copy);
    find_width(sample);
    return ok || sample->rows->len == MOST_ROWS;
}

void mlp_sample_free(mlp_sample *sample) {
    for (size_t i = 0; sample->rows && i < sample->rows->len; i++)
        g_ptr_array_unref(mlp_sample_row_at(sample, i)->cells);
    if (sample->rows)
        g_array_unref(sample->rows);
    sample->rows = NULL;
}

/* The right separator gives even rows and the most numbers. Blanks also part ordinary words, so
 * they must do better than the others. */
static bool is_better(const mlp_sample *a, const mlp_sample *b) {
    if (a->width < 2 || (a->separator == ' ' && (a->regular_numbers <= b->regular_numbers ||
                                                 3 * a->regular_rows < 2 * b->regular_rows)))
        return false;
    if (b->width < 2)
        return a->regular_numbers >= b->regular_numbers || a->regular_rows >= b->regular_rows ||
               a->separator != ',';
    if (a->separator == ',' && a->regular_rows <= b->regular_rows && b->regular_numbers > 0)
        return false; /* the commas are decimal marks */
    return a->regular_numbers != b->regular_numbers ? a->regular_numbers > b->regular_numbers
                                                    : a->regular_rows > b->regular_rows;
}

bool mlp_take_sample(const mlp_source *source, mlp_sample *sample, mlp_error *error) {
    const char *head = source->head + source->head_used;
    char given = source->options->separator;
    size_t skip = source->options->skip;
    if (g_ascii_strncasecmp(head, "sep=", 4) == 0 && head[4] &&
        strchr("\r\n", head[5])) { /* a hint for Excel */
        given = (char)(given ? given : head[4]);
        skip = MAX(skip, 1);
    }
    bool ok = split_head(source, (char)(given ? given : '\t'), skip, sample, error);
    for (const char *separator = given ? "" : ";,| "; *separator; separator++) {
        mlp_sample other = {0};
        mlp_error other_error;
        bool is_other_ok =
            !strchr(head, *separator) || split_head(source, *separator, skip, &other, &other_error);
        bool is_over_limit =
            !is_other_ok && other.rows->len == 0 && sample->rows->len <= 1 && *separator != ' ';
        if (other.rows && (is_better(&other, sample) || (is_over_limit && sample->width < 2))) {
            mlp_sample_free(sample);
            *sample = other;
            ok = is_other_ok;
            *error = ok ? *error : other_error;
        } else {
            mlp_sample_free(&other);
        }
    }
    return ok;
}

typedef struct {
    const char *text; /* the first such cell, or NULL */
    size_t line;
} evidence;

bool mlp_find_number_style(const mlp_sample *sample, size_t first_data, mlp_draft *draft,
                           mlp_error *error) {
    evidence only[2] = {{0}}, either[2] = {{0}}; /* with a point, with a comma */
    for (size_t i = first_data; i < sample->rows->len; i++) {
        const mlp_sample_row *row = mlp_sample_row_at(sample, i);
        for (size_t col = 0; col < row->cells->len; col++) {
            const char *text = mlp_sample_cell(row, col);
            double number;
            if (!strpbrk(text, ".,"))
                continue;
            bool by_point =
                mlp_parse_number(text, strlen(text), (mlp_number_style){'.', true}, &number);
            bool by_comma =
                mlp_parse_number(text, strlen(text), (mlp_number_style){',', true}, &number);
            evidence *found =
                by_point && by_comma ? &either[strchr(text, ',') != NULL] : &only[by_comma];
            if ((by_point || by_comma) && !found->text)
                *found = (evidence){text, row->line};
        }
    }
    char given = draft->options->decimal;
    bool is_comma = given ? given == ',' : only[1].text && !only[0].text;
    draft->style =
        (mlp_number_style){is_comma ? ',' : '.', given || !only[0].text != !only[1].text};
    /* Between commas, a lone point is a decimal mark. Between semicolons it often is not. */
    evidence doubt = either[1].text             ? either[1]
                     : sample->separator == ';' ? either[0]
                                                : (evidence){0};
    return given || only[0].text || only[1].text || !doubt.text ||
           MLP_REFUSE(error,
                      "%s, line %zu: '%.40s' could have a decimal mark or a thousands separator; "
                      "say which mark is decimal, with decimal = \".\" or \",\"",
                      draft->path, doubt.line, doubt.text);
}
