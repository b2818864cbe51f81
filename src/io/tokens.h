/* Splits text at white space, and skips comments from # on. */
#ifndef MLP_TOKENS_H
#define MLP_TOKENS_H

#include "source.h"

typedef struct {
    mlp_source *source;
    size_t line;      /* of the latest token */
    bool starts_line; /* it is the first there */
    char token[128];  /* empty at the end */
    size_t at, size;
    char last_byte;
    char bytes[1 << 14];
} mlp_tokens;

bool mlp_next_token(mlp_tokens *tokens, mlp_error *error);

#endif
