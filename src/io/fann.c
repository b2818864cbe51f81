/* FANN: "rows inputs outputs", then each row's inputs and outputs, parted by any white space. */
#include "draft.h"
#include "fail.h"
#include "tokens.h"

#include <math.h>
#include <stdlib.h>

static size_t words_in_line(const char **at) {
    size_t count = 0;
    for (*at += strspn(*at, " \t\r\n"); **at && **at != '\r' && **at != '\n';
         *at += strspn(*at, " \t"), count++)
        *at += strcspn(*at, " \t\r\n");
    return count;
}

/* A table of three columns can start the same way, so the lines or the total must fit too. */
bool mlp_looks_like_fann(const mlp_source *source) {
    const char *at = mlp_source_text(source);
    size_t sizes[3];
    for (size_t i = 0; i < 3; i++) {
        char *rest;
        at += strspn(at, i ? " \t" : " \t\r\n");
        sizes[i] = strtoul(at, &rest, 10);
        if (!g_ascii_isdigit(*at) || sizes[i] == 0)
            return false;
        at = rest;
    }
    if (!strchr("\r\n", at[strspn(at, " \t")]))
        return false;
    size_t first = words_in_line(&at);
    size_t second = words_in_line(&at);
    size_t total = first + second;
    while (*at && source->is_head_whole)
        total += words_in_line(&at);
    bool has_shape = (first == sizes[1] && second == sizes[2]) || first == sizes[1] + sizes[2];
    return (has_shape && (first != 3 || second != 3)) ||
           (source->is_head_whole && total == sizes[0] * (sizes[1] + sizes[2])) ||
           (first != 3 && second != 3 && !source->is_head_whole);
}

/* `*number` is NaN at the end of the file. */
static bool next_number(mlp_tokens *tokens, double *number, mlp_error *error) {
    *number = NAN;
    return mlp_next_token(tokens, error) &&
           (!*tokens->token ||
            mlp_parse_number(tokens->token, strlen(tokens->token), MLP_PLAIN_NUMBERS, number) ||
            MLP_REFUSE(error, "%s, line %zu: '%.60s' is not a number", tokens->source->path,
                       tokens->line, tokens->token));
}

bool mlp_read_fann(mlp_source *source, mlp_draft *draft, mlp_error *error) {
    enum { MOST_SURPLUS = 10000 }; /* numbers that are still counted for the message */
    mlp_tokens tokens = {.source = source};
    double sizes[3], number;
    for (size_t i = 0; i < 3; i++) {
        if (!next_number(&tokens, &sizes[i], error))
            return false;
        if (!(sizes[i] >= 1 && sizes[i] == floor(sizes[i])))
            return MLP_REFUSE(
                error,
                "%s is not a FANN file, which starts with its numbers of rows, inputs and outputs",
                source->path);
    }
    if (!mlp_check_announced(source->path, sizes[0], sizes[1] + sizes[2], error))
        return false;
    draft->cells.rows = draft->targets.rows = (size_t)sizes[0];
    draft->cells.cols = (size_t)sizes[1];
    draft->targets.cols = (size_t)sizes[2];
    size_t width = draft->cells.cols + draft->targets.cols;
    size_t expected = draft->cells.rows * width;
    size_t found = 0;
    for (; found < expected + MOST_SURPLUS; found++) {
        if (!next_number(&tokens, &number, error))
            return false;
        if (isnan(number))
            break;
        if (found < expected &&
            !mlp_block_add(found % width < draft->cells.cols ? &draft->cells : &draft->targets,
                           number, error))
            return false;
    }
    g_strlcpy(draft->table->format, "FANN", sizeof draft->table->format);
    return found == expected ||
           MLP_REFUSE(
               error,
               "%s: expected %zu numbers, as its first line says of a FANN file, found %s%zu; "
               "if it is a plain table, give format = \"csv\"",
               source->path, expected, isnan(number) ? "" : "at least ", found);
}
