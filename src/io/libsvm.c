/* LIBSVM: each line is a label and then index:value pairs. An omitted value is zero. */
#include "alloc.h"
#include "draft.h"
#include "fail.h"
#include "tokens.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint32_t row, index;
    double value;
} entry;

typedef struct {
    mlp_tokens tokens;
    mlp_draft *draft;
    mlp_buffer entries;
    size_t next_index; /* the lowest that this line may still have */
    bool follows_label;
    size_t lowest, highest; /* indices */
} reader;

bool mlp_looks_like_libsvm(const mlp_source *source) {
    static const char PATTERN[] =
        "\\A(\\s*(#[^\\r\\n]*|[-+.\\deE]+[ \\t]*)[\\r\\n])*+\\s*[-+.\\deE]+([ \\t]+qid:\\d+)?"
        "([ \\t]+(0|[1-9]\\d*):[-+.\\deE]+)++[ \\t]*(#|\\r|\\n|\\z|[\\d:]*\\z)";
    static const char LONG_LINE[] = "\\A\\s*[-+.\\d]+( +\\d+:[-+.\\deE]+){20}";
    char start[4001];
    size_t length = strnlen(mlp_source_text(source), sizeof start - 1);
    memcpy(start, mlp_source_text(source), length);
    start[length] = '\0';
    return g_regex_match_simple(PATTERN, start, G_REGEX_RAW, 0) ||
           (length == sizeof start - 1 && g_regex_match_simple(LONG_LINE, start, G_REGEX_RAW, 0));
}

static bool refuse_token(const reader *r, const char *wanted, mlp_error *error) {
    return MLP_REFUSE(error, "%s, line %zu: expected %s, found '%.60s'", r->draft->path,
                      r->tokens.line, wanted, r->tokens.token);
}

static bool take_pair(reader *r, mlp_error *error) {
    const char *token = r->tokens.token;
    size_t digits = strspn(token, "0123456789");
    size_t index = strtoul(token, NULL, 10);
    entry e = {(uint32_t)r->draft->targets.count - 1, (uint32_t)index, NAN};
    const char *value = token + digits + 1;
    if (digits == 0 || token[digits] != ':' ||
        !(mlp_parse_number(value, strlen(value), MLP_PLAIN_NUMBERS, &e.value) ||
          (*value && mlp_is_gap(value, strlen(value)))))
        return refuse_token(r, "index:value", error);
    if (index >= MLP_MAX_COLUMNS)
        return MLP_REFUSE(error, "%s, line %zu: the index %.*s is past the limit of %d columns",
                          r->draft->path, r->tokens.line, (int)digits, token, MLP_MAX_COLUMNS);
    if (index < r->next_index)
        return refuse_token(r, "indices in ascending order", error);
    r->next_index = index + 1;
    r->lowest = mlp_min(r->lowest, index);
    r->highest = mlp_max(r->highest, index);
    return mlp_buffer_add(&r->entries, &e, sizeof e, error);
}

static bool check_size(const reader *r, size_t width, mlp_error *error) {
    return (double)r->draft->targets.count * (double)width <= MLP_MAX_ELEMENTS ||
           MLP_REFUSE(error,
                      "%s has %zu features, so with its zeros filled in it would pass the limit of "
                      "%d cells",
                      r->draft->path, width, MLP_MAX_ELEMENTS);
}

static bool take_token(reader *r, mlp_error *error) {
    const char *token = r->tokens.token;
    bool is_query = r->follows_label && g_str_has_prefix(token, "qid:");
    r->follows_label = r->tokens.starts_line;
    if (!r->tokens.starts_line)
        return is_query || take_pair(r, error);
    r->next_index = 0;
    double label;
    if (!mlp_parse_number(token, strlen(token), MLP_PLAIN_NUMBERS, &label))
        return refuse_token(r, "one number as the label", error);
    return mlp_block_add(&r->draft->targets, label, error) && check_size(r, r->highest, error);
}

static bool fill_cells(reader *r, mlp_error *error) {
    mlp_draft *draft = r->draft;
    const mlp_read_options *options = draft->options;
    if (r->entries.size == 0)
        return MLP_REFUSE(error, "%s has no index:value pairs", draft->path);
    if (r->lowest == 0 && options->zero_based == MLP_NO)
        return MLP_REFUSE(error, "%s has the index 0, but zero_based is false", draft->path);
    size_t first = r->lowest == 0 || options->zero_based == MLP_YES ? 0 : 1;
    size_t rows = draft->targets.count;
    size_t width = r->highest + 1 - first;
    if (options->features > 0 && options->features < width)
        return MLP_REFUSE(error, "%s has %zu features, which is more than features = %zu",
                          draft->path, width, options->features);
    width = mlp_max(width, options->features);
    if (!mlp_check_columns(draft->path, (double)width + 1, error) || !check_size(r, width, error))
        return false;
    double *numbers = mlp_alloc_zeroed(rows * width, sizeof *numbers, error);
    if (!numbers)
        return false;
    draft->cells = (mlp_block){rows, width, rows * width, rows * width, .numbers = numbers};
    const entry *entries = r->entries.bytes;
    for (size_t i = 0; i < r->entries.size / sizeof *entries; i++)
        numbers[entries[i].row * width + entries[i].index - first] = entries[i].value;
    draft->targets.rows = rows;
    draft->targets.cols = 1;
    draft->table->is_sparse = true;
    draft->table->is_zero_based = first == 0;
    g_snprintf(draft->table->format, sizeof draft->table->format, "LIBSVM, with indices from %zu",
               first);
    return true;
}

bool mlp_read_libsvm(mlp_source *source, mlp_draft *draft, mlp_error *error) {
    reader r = {.tokens.source = source, .draft = draft, .lowest = SIZE_MAX};
    bool ok = mlp_next_token(&r.tokens, error);
    while (ok && *r.tokens.token)
        ok = take_token(&r, error) && mlp_next_token(&r.tokens, error);
    ok = ok && fill_cells(&r, error);
    free(r.entries.bytes);
    return ok;
}
