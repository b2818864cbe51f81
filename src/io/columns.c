/* What a column of delimited text is: numbers, categories, or something to leave out. */
#include "alloc.h"
#include "draft.h"
#include "fail.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

/* One spelling in the column. */
typedef struct {
    mlp_word word; /* first, for qsort */
    const mlp_spelling *spelling;
    size_t count;
} variety;

typedef struct {
    mlp_draft *draft;
    size_t col;
    mlp_column *column;
    variety *varieties; /* by place, until they are sorted */
    size_t variety_count;
    size_t filled, numbers, dressed, dates; /* cells */
    size_t text_kinds;                      /* spellings that are not numbers */
    bool has_fractions;
    const mlp_spelling *first_text;
} survey;

static double *cell_at(const survey *s, size_t row) {
    return &s->draft->cells.numbers[row * s->draft->cells.cols + s->col];
}

/* Numbers that were read before the column showed any text get a spelling too. */
static bool spell_numbers(survey *s, mlp_error *error) {
    for (size_t row = 0; row < s->draft->cells.rows; row++) {
        char text[MLP_NUMBER_SIZE];
        if (isnan(*cell_at(s, row)))
            continue;
        mlp_spell_number(*cell_at(s, row), text);
        g_strdelimit(text, ".", s->draft->style.decimal);
        if (!mlp_draft_intern(s->draft, s->col, text, 0, cell_at(s, row), error))
            return false;
    }
    return true;
}

static bool take_survey(survey *s, mlp_error *error) {
    const mlp_spellings *spellings = &s->draft->texts[s->col].spellings;
    s->varieties = mlp_alloc_zeroed(spellings->count, sizeof *s->varieties, error);
    if (!s->varieties)
        return false;
    s->variety_count = spellings->count;
    for (size_t row = 0, place; row < s->draft->cells.rows; row++)
        if (mlp_is_text_cell(*cell_at(s, row), &place))
            s->varieties[place].count++;
    size_t plain_texts = 0;
    for (size_t i = 0; i < spellings->count; i++) {
        variety *v = &s->varieties[i];
        v->spelling = spellings->all[i];
        const char *text = v->spelling->text;
        bool is_number = mlp_parse_number(text, strlen(text), s->draft->style, &v->word.number);
        /* Patterns are slow, and settle nothing once a tenth of the rows is plain text. */
        bool may_be = !is_number && 10 * plain_texts <= s->draft->cells.rows;
        bool is_date = may_be && mlp_is_date(text);
        bool is_dressed = may_be && !is_date && mlp_is_dressed_number(text);
        plain_texts += is_number || is_date || is_dressed ? 0 : v->count;
        s->filled += v->count;
        s->numbers += is_number ? v->count : 0;
        s->dressed += is_dressed ? v->count : 0;
        s->text_kinds += !is_number;
        s->dates += is_date ? v->count : 0;
        if (v->count > 0 && (is_number || is_dressed) && strpbrk(text, ".,"))
            s->has_fractions = true;
        if (v->count > 0 && !is_number && !s->first_text)
            s->first_text = v->spelling;
    }
    return mlp_keep_going(error);
}

static void restore_numbers(const survey *s) {
    for (size_t row = 0, place; row < s->draft->cells.rows; row++)
        if (mlp_is_text_cell(*cell_at(s, row), &place))
            *cell_at(s, row) = s->varieties[place].word.number;
}

/* A few codes such as 2WD and 4WD are categories; 1.5kg, or many of them, are measurements. */
static bool is_spoiled_numbers(const survey *s) {
    bool are_measurements = s->has_fractions || s->variety_count > 20 || s->numbers > s->dressed;
    return 10 * s->numbers >= 9 * s->filled ||
           (10 * (s->numbers + s->dressed) >= 9 * s->filled && are_measurements);
}

static bool refuse_text(const survey *s, mlp_error *error) {
    const char *text = s->first_text->text;
    const char *remedy = "write a plain number or leave the cell empty, or name the column in "
                         "categorical or ignore";
    if (mlp_is_any_number(text))
        remedy = s->draft->style.decimal == '.' ? "if the comma is a decimal mark, give decimal = "
                                                  "\",\"; if it parts thousands, decimal = \".\""
                                                : "the file's other numbers have a decimal comma";
    return MLP_REFUSE(error, "%s, line %zu, column %zu (%.60s): '%.60s' is not a number; %s",
                      s->draft->path, s->first_text->first_line, s->col + 1, s->column->name.text,
                      text, remedy);
}

static const char *reason_to_ignore(const survey *s) {
    if (10 * s->dates >= 9 * s->filled)
        return "it holds dates, which a net cannot use until they are numbers";
    bool is_near_unique = s->filled >= 20 ? 2 * s->variety_count > s->filled
                                          : s->filled >= 8 && s->variety_count == s->filled;
    return is_near_unique ? "nearly every row has a text of its own, like a name or a code" : NULL;
}

/* The text is only shown, so it stays as it is. */
static bool keep_verbatim(survey *s, mlp_error *error) {
    mlp_words *values = &s->column->values;
    for (; values->count < s->variety_count; values->count++) {
        const char *text = s->varieties[values->count].spelling->text;
        if (!mlp_word_new(&values->items[values->count], text, "", NAN, error))
            return false;
    }
    for (size_t row = 0, place; row < s->draft->cells.rows; row++)
        if (mlp_is_text_cell(*cell_at(s, row), &place))
            *cell_at(s, row) = (double)place;
    return true;
}

static bool is_same_category(const survey *s, const variety *a, const variety *b) {
    bool is_strict = s->draft->options->is_case_sensitive && isnan(a->word.number);
    return strcmp(a->word.key, b->word.key) == 0 &&
           (!is_strict || strcmp(a->word.text, b->word.text) == 0);
}

/* Each group of like spellings becomes one category, which is spelled as most of its rows are. */
static void merge_varieties(survey *s, size_t *category_of) {
    mlp_words *values = &s->column->values;
    bool has_noted = false;
    for (size_t first = 0, end; first < s->variety_count; first = end) {
        variety *best = &s->varieties[first];
        for (end = first; end < s->variety_count &&
                          is_same_category(s, &s->varieties[first], &s->varieties[end]);
             end++) {
            best = s->varieties[end].count > best->count ? &s->varieties[end] : best;
            category_of[s->varieties[end].spelling->place] = values->count;
        }
        if (end - first > 1 && !has_noted && isnan(best->word.number)) {
            has_noted = true;
            mlp_draft_note(s->draft,
                           "column '%.60s': '%.60s' counts as '%.60s', like all that differ only "
                           "in case or spaces (case_sensitive = true keeps them apart)",
                           s->column->name.text,
                           s->varieties[best == &s->varieties[first] ? first + 1 : first].word.text,
                           best->word.text);
        }
        if (best->count > 0) {
            values->items[values->count++] = best->word;
            best->word.text = NULL;
        }
    }
}

static bool make_categories(survey *s, mlp_error *error) {
    mlp_words *values = &s->column->values;
    values->are_numbers = true;
    for (variety *v = s->varieties; v < s->varieties + s->variety_count; v++) {
        if (!mlp_word_in_style(&v->word, v->spelling->text, s->draft->style, error) ||
            !mlp_keep_going(error))
            return false;
        values->are_numbers = values->are_numbers && !isnan(v->word.number);
    }
    qsort(s->varieties, s->variety_count, sizeof *s->varieties,
          values->are_numbers ? mlp_compare_numbers : mlp_compare_keys);
    size_t *category_of = mlp_alloc(s->variety_count, sizeof *category_of, error);
    if (!category_of)
        return false;
    merge_varieties(s, category_of);
    for (size_t row = 0, place; row < s->draft->cells.rows; row++)
        if (mlp_is_text_cell(*cell_at(s, row), &place))
            *cell_at(s, row) = (double)category_of[place];
    free(category_of);
    return true;
}

static bool settle(survey *s, bool is_categorical, bool is_kept, mlp_error *error) {
    mlp_column *column = s->column;
    if (!s->first_text && !is_categorical) {
        restore_numbers(s);
        return true;
    }
    bool is_free = !is_categorical && column->role != MLP_IGNORED;
    if (is_free && is_spoiled_numbers(s))
        return refuse_text(s, error);
    if (is_free && column->role == MLP_FEATURE && !is_kept)
        column->reason = reason_to_ignore(s);
    if (column->reason)
        column->role = MLP_IGNORED;
    bool is_nearly_numeric = 2 * s->numbers > s->filled;
    if (is_free && is_nearly_numeric && (column->role != MLP_IGNORED || s->text_kinds <= 3))
        mlp_draft_note(s->draft,
                       "column '%.60s' is mostly numbers, but counts as text because of "
                       "'%.60s' in line %zu",
                       column->name.text, s->first_text->text, s->first_text->first_line);
    column->is_text = true;
    column->values.items = mlp_alloc_zeroed(s->variety_count, sizeof(mlp_word), error);
    if (!column->values.items)
        return false;
    /* Another net may need an ignored column as categories, unless it is too varied to be any. */
    return s->variety_count > MLP_MAX_CATEGORIES && column->role == MLP_IGNORED
               ? keep_verbatim(s, error)
               : make_categories(s, error);
}

bool mlp_settle_column(mlp_draft *draft, size_t col, bool is_categorical, bool is_kept,
                       mlp_error *error) {
    survey s = {.draft = draft, .col = col, .column = &draft->table->columns[col]};
    if (!(is_categorical || draft->texts[col].is_spelled) || !draft->cells.numbers)
        return true;
    bool ok = spell_numbers(&s, error) && take_survey(&s, error) &&
              settle(&s, is_categorical, is_kept, error);
    for (size_t i = 0; i < s.variety_count; i++)
        free(s.varieties[i].word.text);
    free(s.varieties);
    mlp_spellings_free(&draft->texts[col].spellings);
    return ok;
}
