/* What the text of one cell is. */
#ifndef MLP_CELL_H
#define MLP_CELL_H

#include "mlp/data.h"

#include <glib.h>

typedef struct {
    char decimal;      /* '.' or ',' */
    bool reads_groups; /* the mark is certain, so the other one, or a space, can part thousands */
} mlp_number_style;

#define MLP_PLAIN_NUMBERS ((mlp_number_style){'.', false})

/* Decimal numbers only, unlike strtod: no hexadecimal, infinity or NaN, and no locale. */
bool mlp_parse_number(const char *text, size_t length, mlp_number_style style, double *number);

/* In either style. */
bool mlp_is_any_number(const char *text);

bool mlp_is_gap(const char *text, size_t length);

/* A number with something about it: a unit, a currency, brackets, or the wrong decimal mark. Also
 * infinity, and a spreadsheet's error. */
bool mlp_is_dressed_number(const char *text);

bool mlp_is_date(const char *text);

/* Matches a short text, in either letter case. `*cache` starts as NULL and is never freed. */
bool mlp_matches(GRegex **cache, const char *pattern, const char *text);

bool mlp_word_in_style(mlp_word *word, const char *text, mlp_number_style style, mlp_error *error);

#endif
