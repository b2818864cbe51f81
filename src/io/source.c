#include "source.h"

#include "alloc.h"
#include "fail.h"

#include <errno.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 17 };

static bool report_errno(const mlp_source *source, mlp_error *error) {
    return mlp_keep_going(error) &&
           MLP_FAIL(error, MLP_IO, "cannot read %s: %s", source->path, strerror(errno));
}

bool mlp_source_open(mlp_source *source, const char *path, mlp_error *error) {
    *source = (mlp_source){path, gzopen(path, "rbe")};
    if (!source->file)
        return report_errno(source, error);
    gzbuffer(source->file, PIECE_BYTES);
    return true;
}

void mlp_source_close(mlp_source *source) {
    if (source->file)
        gzclose(source->file);
    source->file = NULL;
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

bool mlp_source_read(mlp_source *source, void *bytes, size_t size, size_t *got, mlp_error *error) {
    for (*got = 0; *got < size;) {
        unsigned wanted = (unsigned)mlp_min(size - *got, PIECE_BYTES);
        int count = gzread(source->file, (char *)bytes + *got, wanted);
        if (!check_stream(source, error) || !mlp_keep_going(error))
            return false;
        if (count <= 0)
            break;
        *got += (size_t)count;
    }
    return true;
}
