/* The bytes of a file or a pipe: unzipped if they are gzipped, and turned into UTF-8 if the user
 * names another encoding. Its head can be looked at before it is read. */
#ifndef MLP_SOURCE_H
#define MLP_SOURCE_H

#include "mlp/read.h"

#include <iconv.h>
#include <zlib.h>

typedef struct {
    const char *path; /* not owned, like the options */
    const mlp_read_options *options;
    gzFile file;
    double file_bytes; /* 0 for a pipe */

    bool converts;
    iconv_t converter;
    char *unconverted;
    size_t unconverted_size;

    char *head; /* ends in an extra NUL */
    size_t head_size, head_used;
    bool is_head_whole;
} mlp_source;

/* Reads a head of some lines. It needs closing even if this fails. */
bool mlp_source_open(mlp_source *source, const char *path, const mlp_read_options *options,
                     mlp_error *error);
void mlp_source_close(mlp_source *source);

/* `*got` is less than `size` only at the end. */
bool mlp_source_read(mlp_source *source, void *bytes, size_t size, size_t *got, mlp_error *error);

/* Splits text at white space, and skips comments from # on. */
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
