#include "cell.h"

#include "buffer.h"
#include "fail.h"
#include "mlp/read.h"
#include "words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char MINUS_SIGN[] = "−";

typedef struct {
    const char *at, *end;
    uint64_t mantissa; /* of the first 19 digits that count */
    int digits;        /* all that count */
    char plain[400];   /* for strtod */
    size_t length;
} scan;

static bool is_digit(const scan *s, size_t ahead) {
    return s->at + ahead < s->end && (unsigned)(s->at[ahead] - '0') < 10;
}

static bool skip(scan *s, const char *text) {
    size_t length = strlen(text);
    bool is_there = (size_t)(s->end - s->at) >= length && memcmp(s->at, text, length) == 0;
    s->at += is_there ? length : 0;
    return is_there;
}

static int take_digits(scan *s) {
    const char *first = s->at;
    for (; is_digit(s, 0); s->at++) {
        s->digits += s->digits > 0 || *s->at != '0';
        s->mantissa = s->digits <= 19 ? 10 * s->mantissa + (uint64_t)(*s->at - '0') : s->mantissa;
        s->plain[s->length++] = *s->at;
    }
    return (int)(s->at - first);
}

static bool take_groups(scan *s, char decimal) {
    while (s->at < s->end && (skip(s, decimal == '.' ? "," : ".") || skip(s, " ") ||
                              skip(s, "\u00a0") || skip(s, "\u202f") || skip(s, "'")))
        if (take_digits(s) != 3)
            return false;
    return true;
}

static bool take_exponent(scan *s, int *exponent) {
    if (s->at == s->end || (*s->at | 0x20) != 'e')
        return true;
    s->at++;
    bool is_negative = !skip(s, "+") && skip(s, "-");
    bool has_digits = is_digit(s, 0);
    int size = 0;
    for (; is_digit(s, 0); s->at++)
        size = size < 100000 ? 10 * size + (*s->at - '0') : size;
    *exponent += is_negative ? -size : size;
    return has_digits;
}

/* A mantissa and a power of ten that are both exact give the right result in one operation. */
static double convert(scan *s, int exponent) {
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (s->digits <= 19 && s->mantissa <= UINT64_C(1) << 53 && abs(exponent) <= 22)
        return exponent < 0 ? (double)s->mantissa / POWERS[-exponent]
                            : (double)s->mantissa * POWERS[exponent];
    snprintf(s->plain + s->length, 16, "e%d", exponent);
    return strtod(s->plain, NULL); /* it has no decimal mark for a locale to misread */
}

bool mlp_parse_number(const char *text, size_t length, mlp_number_style style, double *number) {
    scan s;
    if (length == 0 || length + 16 > sizeof s.plain)
        return false;
    s.at = text;
    s.end = text + length;
    s.mantissa = s.length = 0;
    s.digits = 0;
    bool is_negative =
        !is_digit(&s, 0) && !skip(&s, "+") && (skip(&s, "-") || skip(&s, MINUS_SIGN));
    int whole = take_digits(&s);
    int fraction = 0;
    if (style.reads_groups && whole >= 1 && whole <= 3 && s.digits == whole &&
        !take_groups(&s, style.decimal))
        return false;
    if (s.at < s.end && *s.at == style.decimal) {
        s.at++;
        fraction = take_digits(&s);
    }
    int exponent = -fraction;
    if (whole + fraction == 0 || !take_exponent(&s, &exponent) || s.at != s.end)
        return false;
    double size = convert(&s, exponent);
    *number = is_negative ? -size : size;
    return isfinite(size);
}

bool mlp_is_any_number(const char *text) {
    double number;
    return mlp_parse_number(text, strlen(text), (mlp_number_style){'.', true}, &number) ||
           mlp_parse_number(text, strlen(text), (mlp_number_style){',', true}, &number);
}

bool mlp_is_gap(const char *text, size_t length) {
    static const char *const GAPS[] = {"",     "NA",  "na",  "N/A", "n/a", "N/a",
                                       "#N/A", "NaN", "nan", "NAN", "?"};
    for (size_t i = 0; length <= 4 && i < G_N_ELEMENTS(GAPS); i++)
        if (strlen(GAPS[i]) == length && memcmp(GAPS[i], text, length) == 0)
            return true;
    return false;
}

bool mlp_matches(GRegex **cache, const char *pattern, const char *text) {
    if (g_once_init_enter(cache))
        g_once_init_leave(cache, g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
    return strlen(text) < 60 && g_regex_match(*cache, text, 0, NULL);
}

bool mlp_is_date(const char *text) {
    static GRegex *date;
    return mlp_matches(
        &date,
        "^(\\d{1,4}([-/.])\\d{1,2}\\2\\d{1,4}|\\d{1,2}[- ]\\p{L}{3,9}[- ]\\d{2,4})([T ]\\d.*)?$",
        text);
}

bool mlp_is_dressed_number(const char *text) {
    static GRegex *dressed;
    return !mlp_is_date(text) &&
           mlp_matches(&dressed,
                       "^([-+−(<>~≈]{0,2}\\p{Sc}?\\s?[-−]?[.,]?\\p{Nd}[\\p{Nd}．.,'\\s]*"
                       "(e[-+]?\\d+)?\\s?[\\p{L}\\p{Sc}\\p{So}%/²³]{0,5}[-)*]?"
                       "|[-+]?inf(inity)?|#[\\p{L}/0]+[!?])$",
                       text);
}

/* A piece ends before an ASCII letter if it can, since nothing combines across that. */
static size_t piece_length(const char *text) {
    enum { MOST_BYTES = 512 };
    size_t length = strnlen(text, MOST_BYTES);
    size_t end = length;
    while (end > 0 && text[end] & 0x80)
        end--;
    return end > 0 ? end : (size_t)(g_utf8_prev_char(text + length + 1) - text);
}

/* GLib gets the text in pieces: it takes quadratic time over a run of accents, and it cannot report
 * a lack of memory. */
static bool add_normalized(mlp_buffer *key, const char *text, mlp_error *error) {
    if (g_str_is_ascii(text))
        return mlp_buffer_add(key, text, strlen(text) + 1, error);
    for (size_t length; *text; text += length) {
        length = piece_length(text);
        char *normal = g_utf8_normalize(text, (gssize)length, G_NORMALIZE_NFKC);
        char *folded = g_utf8_casefold(normal, -1);
        mlp_buffer_add(key, folded, strlen(folded), error);
        g_free(normal);
        g_free(folded);
    }
    return mlp_buffer_add(key, "", 1, error);
}

/* Lower case, single spaces, and no final period. */
static void simplify(char *key) {
    char *out = key;
    for (const char *in = key; *in; in++)
        if (!g_ascii_isspace(*in))
            *out++ = g_ascii_tolower(*in);
        else if (out > key && out[-1] != ' ')
            *out++ = ' ';
    while (out > key + 1 && (out[-1] == ' ' || out[-1] == '.'))
        out--;
    *out = '\0';
}

/* Long codes keep their digits, which a double could not tell apart. */
bool mlp_word_in_style(mlp_word *word, const char *text, mlp_number_style style, mlp_error *error) {
    if (!g_utf8_validate(text, -1, NULL))
        return MLP_REFUSE(error, "a name or a category must be UTF-8 text");
    double number;
    if (mlp_parse_number(text, strlen(text), style, &number) && fabs(number) < 0x1p53) {
        char key[MLP_NUMBER_SIZE];
        mlp_spell_number(number + 0.0, key);
        return mlp_word_new(word, text, key, number, error);
    }
    mlp_buffer key = {0};
    bool ok = add_normalized(&key, text, error);
    if (ok)
        simplify(key.bytes);
    ok = ok && mlp_word_new(word, text, key.bytes, NAN, error);
    free(key.bytes);
    return ok;
}

bool mlp_word_of_text(mlp_word *word, const char *text, mlp_error *error) {
    return mlp_word_in_style(word, text, MLP_PLAIN_NUMBERS, error);
}
