#include "output.h"

#include "alloc.h"
#include "fail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* This and open_file return 0 or an errno value. */
static int open_draft(mlp_output *out, const struct stat *old) {
    mode_t mode = old ? old->st_mode & 0777 : 0666;
    for (int attempt = 0; out->file < 0; attempt++) {
        snprintf(out->draft, sizeof out->draft, "%s.%d.tmp", out->target, attempt);
        out->file = open(out->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (out->file < 0 && errno != EEXIST) {
            *out->draft = '\0';
            return errno;
        }
    }
    if (old)
        fchmod(out->file, mode); /* undoes the umask, where the file system can */
    return 0;
}

static int open_file(mlp_output *out, bool is_trial) {
    struct stat old;
    if (stat(out->path, &old) != 0) {
        if (errno != ENOENT)
            return errno;
        snprintf(out->target, sizeof out->target, "%s", out->path);
        return open_draft(out, NULL);
    }
    if (S_ISDIR(old.st_mode))
        return EISDIR;
    if (S_ISREG(old.st_mode)) {
        bool is_writable = realpath(out->path, out->target) && access(out->target, W_OK) == 0;
        return is_writable ? open_draft(out, &old) : errno;
    }
    /* A device or a pipe has no contents to protect, and a rename would remove it. To open a pipe
     * on trial would wait for its reader, and then end that reader's input. */
    if (is_trial)
        return 0;
    out->file = open(out->path, O_WRONLY | O_CLOEXEC);
    return out->file < 0 ? errno : 0;
}

static void start(mlp_output *out, const char *path, bool is_trial) {
    out->path = path;
    *out->draft = '\0';
    out->file = -1;
    out->size = 0;
    out->failure = open_file(out, is_trial);
}

void mlp_output_open(mlp_output *out, const char *path) {
    start(out, path, false);
}

static void flush(mlp_output *out) {
    for (size_t done = 0; done < out->size && !out->failure;) {
        ssize_t written = write(out->file, out->bytes + done, out->size - done);
        if (written < 0)
            out->failure = errno;
        else
            done += (size_t)written;
    }
    out->size = 0;
}

void mlp_put(mlp_output *out, const void *bytes, size_t size) {
    for (size_t done = 0; done < size && !out->failure;) {
        size_t piece = mlp_min(size - done, sizeof out->bytes - out->size);
        memcpy(out->bytes + out->size, (const char *)bytes + done, piece);
        out->size += piece;
        done += piece;
        if (out->size == sizeof out->bytes)
            flush(out);
    }
}

void mlp_put_text(mlp_output *out, const char *text) {
    mlp_put(out, text, strlen(text));
}

void mlp_print(mlp_output *out, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length < sizeof text)
        mlp_put(out, text, length);
    else if (!out->failure)
        out->failure = EOVERFLOW;
}

static bool report(const mlp_output *out, mlp_error *error) {
    return !out->failure ||
           MLP_FAIL(error, MLP_IO, "cannot write %s: %s", out->path,
                    out->failure == ENOENT ? "its folder does not exist" : strerror(out->failure));
}

bool mlp_output_sync(mlp_output *out, mlp_error *error) {
    if (out->file >= 0) {
        flush(out);
        if (!out->failure && *out->draft && fsync(out->file) != 0)
            out->failure = errno;
        if (close(out->file) != 0 && !out->failure)
            out->failure = errno;
        out->file = -1;
    }
    return report(out, error);
}

bool mlp_output_close(mlp_output *out, bool is_whole, mlp_error *error) {
    bool ok = is_whole && mlp_output_sync(out, error);
    if (ok && *out->draft && rename(out->draft, out->target) != 0) {
        out->failure = errno;
        ok = report(out, error);
    }
    if (out->file >= 0)
        close(out->file);
    if (!ok && *out->draft)
        unlink(out->draft);
    return ok;
}

bool mlp_write_file(const char *path, const void *bytes, size_t size, mlp_error *error) {
    mlp_output out;
    mlp_output_open(&out, path);
    mlp_put(&out, bytes, size);
    return mlp_output_close(&out, true, error);
}

bool mlp_check_writable(const char *path, mlp_error *error) {
    mlp_output out;
    start(&out, path, true);
    mlp_output_close(&out, false, error);
    return report(&out, error);
}
