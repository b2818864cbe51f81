#include "source.h"

#include "alloc.h"
#include "fail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PIECE_BYTES = 1 << 17 };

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
    size_t room = source->converts ? 4 * PIECE_BYTES : PIECE_BYTES;
    char *out = mlp_buffer_reserve(&source->head, room + 1, error);
    if (!out)
        return false;
    char *in = source->converts ? source->unconverted : out;
    size_t got;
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
    source->head.size = (size_t)(out - (char *)source->head.bytes);
    *out = '\0';
    return true;
}

/* Fifty lines, or only three if they are long. One piece is enough of a file that is not text. */
static bool read_head(mlp_source *source, mlp_error *error) {
    enum { LINES = 50, LONG_LINES = 3, ENOUGH_BYTES = 1 << 23 };
    const mlp_buffer *head = &source->head;
    size_t feeds = 0, returns = 0;
    for (size_t at = 0; extend_head(source, error);) {
        const char *text = head->bytes;
        for (; text[at]; at++) {
            feeds += text[at] == '\n';
            returns += text[at] == '\r';
        }
        size_t wanted = source->options->skip + (at < ENOUGH_BYTES ? LINES : LONG_LINES);
        if (at < head->size || source->is_head_whole || at >= MLP_MAX_HEAD_BYTES ||
            mlp_max(feeds, returns) >= wanted)
            return true;
    }
    return false;
}

static bool open_converter(mlp_source *source, mlp_error *error) {
    source->converter = iconv_open("UTF-8", source->options->encoding);
    source->converts = (intptr_t)source->converter != -1;
    if (!source->converts && errno != EINVAL)
        return report_errno(source, error);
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
    bool ok = (!options->encoding || open_converter(source, error)) && read_head(source, error);
    if (ok && strncmp(source->head.bytes, "\xef\xbb\xbf", 3) == 0)
        source->head_used = 3; /* a byte-order mark */
    return ok;
}

void mlp_source_close(mlp_source *source) {
    if (source->file)
        gzclose(source->file);
    if (source->converts)
        iconv_close(source->converter);
    free(source->unconverted);
    free(source->head.bytes);
    *source = (mlp_source){0};
}

bool mlp_source_read(mlp_source *source, void *bytes, size_t size, size_t *got, mlp_error *error) {
    for (*got = 0;;) {
        size_t taken = mlp_min(size - *got, source->head.size - source->head_used);
        memcpy((char *)bytes + *got, mlp_source_text(source), taken);
        source->head_used += taken;
        *got += taken;
        if (*got == size || source->is_head_whole)
            return true;
        source->head_used = source->head.size = 0;
        if (!extend_head(source, error))
            return false;
    }
}

size_t mlp_source_rest(const mlp_source *source) {
    size_t in_head = source->head.size - source->head_used;
    if (source->is_head_whole)
        return in_head;
    double unread = source->file_bytes - (double)gztell(source->file);
    bool is_plain = gzdirect(source->file) && !source->converts && unread >= 0;
    return is_plain ? in_head + (size_t)unread : SIZE_MAX;
}

bool mlp_source_look_ahead(mlp_source *source, size_t size, mlp_error *error) {
    while (mlp_source_rest(source) == SIZE_MAX && source->head.size - source->head_used < size)
        if (!extend_head(source, error))
            return false;
    return true;
}

bool mlp_refuse_idle(const mlp_source *source, size_t line, mlp_error *error) {
    return MLP_REFUSE(error,
                      "%s, line %zu: the limit is %d bytes on end without data; remove the empty "
                      "rows, blanks or comments",
                      source->path, line, MLP_MAX_IDLE_BYTES);
}
