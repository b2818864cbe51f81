#include "source.h"

#include "alloc.h"
#include "fail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PIECE_BYTES = 1 << 17, HEAD_LINES = 50, MOST_HEAD_BYTES = 1 << 24 };

static bool report_errno(const mlp_source *source, mlp_error *error) {
    return mlp_keep_going(error) &&
           MLP_FAIL(error, MLP_IO, "cannot read %s: %s", source->path, strerror(errno));
}

static bool check_stream(const mlp_source *source, mlp_error *error) {
    int code;
    gzerror(source->file, &code);
    if (code == Z_ERRNO)
        return report_errno(source, error);
    if (code == Z_MEM_ERROR)
        return MLP_FAIL(error, MLP_NO_MEMORY, "not enough memory to read %s", source->path);
    return code == Z_OK || MLP_REFUSE(error, "%s: the gzip data is %s; download or copy it again",
                                      source->path, code == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool read_raw(mlp_source *source, char *bytes, size_t size, size_t *got, mlp_error *error) {
    for (*got = 0; *got < size;) {
        int count = gzread(source->file, bytes + *got, (unsigned)mlp_min(size - *got, PIECE_BYTES));
        if (!check_stream(source, error) || !mlp_keep_going(error))
            return false;
        if (count <= 0)
            break;
        *got += (size_t)count;
        if (source->options->on_progress)
            source->options->on_progress(
                source->options->context,
                source->file_bytes > 0 ? (double)gzoffset(source->file) / source->file_bytes : 0);
    }
    return true;
}

/* Adds one piece to the head, which is also the buffer of converted text. */
static bool extend_head(mlp_source *source, mlp_error *error) {
    size_t room = source->converts ? 4 * PIECE_BYTES : PIECE_BYTES, got;
    char *head = mlp_resize(source->head, source->head_size + room + 1, 1, error);
    if (!head)
        return false;
    source->head = head;
    char *out = head + source->head_size, *in = source->converts ? source->unconverted : out;
    size_t wanted = PIECE_BYTES - source->unconverted_size;
    if (!read_raw(source, in + source->unconverted_size, wanted, &got, error))
        return false;
    source->is_head_whole = got < wanted;
    if (source->converts) {
        source->unconverted_size += got;
        bool has_failed =
            iconv(source->converter, &in, &source->unconverted_size, &out, &room) == (size_t)-1;
        if (has_failed && (errno != EINVAL || source->is_head_whole))
            return MLP_REFUSE(error, "%s has bytes that are not %.40s; name another encoding",
                              source->path, source->options->encoding);
        memmove(source->unconverted, in, source->unconverted_size);
    } else {
        out += got;
    }
    source->head_size = (size_t)(out - head);
    *out = '\0';
    return true;
}

static size_t count_lines(const mlp_source *source) {
    size_t feeds = 0, returns = 0;
    for (size_t i = 0; i < source->head_size; i++) {
        feeds += source->head[i] == '\n';
        returns += source->head[i] == '\r';
    }
    return mlp_max(feeds, returns);
}

static bool open_converter(mlp_source *source, mlp_error *error) {
    source->converter = iconv_open("UTF-8", source->options->encoding);
    source->converts = (intptr_t)source->converter != -1;
    if (!source->converts)
        return MLP_REFUSE(error,
                          "there is no encoding '%.40s'; try \"windows-1252\", \"UTF-16\" or "
                          "\"GBK\", or see iconv -l",
                          source->options->encoding);
    source->unconverted = mlp_alloc(PIECE_BYTES, 1, error);
    return source->unconverted != NULL;
}

bool mlp_source_open(mlp_source *source, const char *path, const mlp_read_options *options,
                     mlp_error *error) {
    *source = (mlp_source){.path = path, .options = options, .file = gzopen(path, "rbe")};
    if (!source->file)
        return report_errno(source, error);
    gzbuffer(source->file, PIECE_BYTES);
    struct stat about;
    source->file_bytes =
        stat(path, &about) == 0 && S_ISREG(about.st_mode) ? (double)about.st_size : 0;
    bool ok = (!options->encoding || open_converter(source, error)) && extend_head(source, error);
    bool is_text = ok && strlen(source->head) == source->head_size;
    while (ok && is_text && !source->is_head_whole && source->head_size < MOST_HEAD_BYTES &&
           count_lines(source) < HEAD_LINES + options->skip)
        ok = extend_head(source, error);
    if (ok && strncmp(source->head, "\xef\xbb\xbf", 3) == 0)
        source->head_used = 3; /* a byte-order mark */
    return ok;
}

void mlp_source_close(mlp_source *source) {
    if (source->file)
        gzclose(source->file);
    if (source->converts)
        iconv_close(source->converter);
    free(source->unconverted);
    free(source->head);
    *source = (mlp_source){0};
}

bool mlp_source_read(mlp_source *source, void *bytes, size_t size, size_t *got, mlp_error *error) {
    for (*got = 0;;) {
        size_t taken = mlp_min(size - *got, source->head_size - source->head_used);
        memcpy((char *)bytes + *got, source->head + source->head_used, taken);
        source->head_used += taken;
        *got += taken;
        if (*got == size || source->is_head_whole)
            return true;
        source->head_used = source->head_size = 0;
        if (!extend_head(source, error))
            return false;
    }
}

/* The end of the file reads as line feeds. */
static bool peek_byte(mlp_tokens *t, char *byte, bool *has_ended, mlp_error *error) {
    if (t->at == t->size) {
        t->at = 0;
        if (!mlp_source_read(t->source, t->bytes, sizeof t->bytes, &t->size, error))
            return false;
    }
    *has_ended = t->size == 0;
    *byte = (char)(*has_ended ? '\n' : t->bytes[t->at]);
    return true;
}

bool mlp_next_token(mlp_tokens *t, mlp_error *error) {
    bool is_comment = false, has_ended = false;
    size_t length = 0;
    t->starts_line = t->line == 0;
    t->line += t->line == 0;
    for (char byte; peek_byte(t, &byte, &has_ended, error); t->at++) {
        bool ends_line = byte == '\n' || byte == '\r';
        is_comment = (is_comment || byte == '#') && !ends_line;
        bool is_blank = ends_line || is_comment || byte == ' ' || byte == '\t';
        if (has_ended || (is_blank && length > 0)) {
            t->token[length] = '\0';
            return true;
        }
        if (length + 1 == sizeof t->token || byte == '\0')
            return MLP_REFUSE(error,
                              "%s, line %zu: expected a number, found a long word or binary data",
                              t->source->path, t->line);
        if (!is_blank)
            t->token[length++] = byte;
        t->line += ends_line && !(byte == '\n' && t->last_byte == '\r');
        t->starts_line = t->starts_line || ends_line;
        t->last_byte = byte;
    }
    return false;
}
