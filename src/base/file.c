#include "mlp/file.h"

#include "fail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The helpers return 0 or an errno value. */

static int write_all(int file, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0)
            return errno;
        bytes += written;
        size -= (size_t)written;
    }
    return 0;
}

static int close_after(int file, int failure) {
    return close(file) != 0 && !failure ? errno : failure;
}

/* A device or a pipe has no contents to protect, and a rename would remove it. */
static int write_in_place(const char *path, const void *bytes, size_t size) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file < 0 ? errno : close_after(file, write_all(file, bytes, size));
}

static int replace(const char *path, const struct stat *old, const void *bytes, size_t size) {
    char draft[PATH_MAX + 32];
    int file = -1;
    for (int attempt = 0; file < 0; attempt++) {
        snprintf(draft, sizeof draft, "%s.%d.tmp", path, attempt);
        file =
            open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? old->st_mode & 0777 : 0666);
        if (file < 0 && errno != EEXIST)
            return errno;
    }
    if (old)
        fchmod(file, old->st_mode & 0777); /* undoes the umask, where the file system can */
    if (!bytes) {                          /* only a trial */
        unlink(draft);
        return close_after(file, 0);
    }
    int failure = write_all(file, bytes, size);
    if (!failure && fsync(file) != 0)
        failure = errno;
    failure = close_after(file, failure);
    if (!failure && rename(draft, path) != 0)
        failure = errno;
    if (failure)
        unlink(draft);
    return failure;
}

static int write_file(const char *path, const void *bytes, size_t size) {
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? replace(path, NULL, bytes, size) : errno;
    if (S_ISDIR(old.st_mode))
        return EISDIR;
    if (!S_ISREG(old.st_mode))
        return bytes ? write_in_place(path, bytes, size) : 0;
    char target[PATH_MAX];
    if (!realpath(path, target) || access(target, W_OK) != 0)
        return errno;
    return replace(target, &old, bytes, size);
}

bool mlp_write_file(const char *path, const void *bytes, size_t size, mlp_error *error) {
    int failure = write_file(path, bytes, size);
    if (failure == ENOENT)
        return MLP_FAIL(error, MLP_IO, "cannot write %s: its folder does not exist", path);
    return !failure || MLP_FAIL(error, MLP_IO, "cannot write %s: %s", path, strerror(failure));
}

bool mlp_check_writable(const char *path, mlp_error *error) {
    return mlp_write_file(path, NULL, 0, error);
}
