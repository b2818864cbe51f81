/* A file that one process at a time reads whole and then appends to. */
#include "bind.h"
#include "mlp/runtime.h"
#include "module.h"
#include "sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int file;
    char path[];
} journal;

static void close_journal(void *object) {
    journal *j = object;
    if (j->file >= 0) {
        fsync(j->file);
        close(j->file);
    }
    /* Said here, because no Lua code runs after Ctrl-C. */
    if (mlp_interrupted()) {
        bind_clear_progress();
        fprintf(stderr, "the finished trials are in %s; the same sweep goes on from there\n",
                j->path);
    }
    free(j);
}

static _Noreturn void refuse(lua_State *L, const journal *j, const char *verb) {
    bind_raise(L, "cannot %s the log %s: %s", verb, j->path,
               errno == ENOENT ? "its folder does not exist" : strerror(errno));
}

/* Forked workers do not inherit such a lock, and a killed process loses it. A file system without
 * locks goes without. */
static bool is_taken(int file) {
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(file, F_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
}

static int open_journal(lua_State *L) {
    size_t length;
    const char *path = luaL_checklstring(L, 1, &length);
    bind_owner *owner = bind_new_owner(L, BIND_PRIVATE, close_journal, 0);
    journal *j = owner->object = malloc(sizeof *j + length + 1);
    if (!j)
        bind_raise(L, "not enough memory");
    memcpy(j->path, path, length + 1);
    j->file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    struct stat about;
    if (j->file < 0 || fstat(j->file, &about) != 0)
        refuse(L, j, "open");
    if (!S_ISREG(about.st_mode))
        bind_raise(L, "the log %s must be an ordinary file, so that it can be read again", path);
    if (is_taken(j->file))
        bind_raise(L, "another sweep is writing the log %s; wait for it, or name another log",
                   path);
    return 1;
}

/* (journal, most bytes) gives its start. */
static int read_journal(lua_State *L) {
    const journal *j = bind_owned(L, 1, BIND_PRIVATE);
    size_t most = (size_t)luaL_optinteger(L, 2, LUA_MAXINTEGER);
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (ssize_t size = 1; size > 0 && luaL_bufflen(&text) < most;) {
        size = pread(j->file, luaL_prepbuffsize(&text, BUFSIZ), BUFSIZ, (off_t)luaL_bufflen(&text));
        if (size < 0)
            refuse(L, j, "read");
        luaL_addsize(&text, (size_t)size);
    }
    luaL_pushresult(&text);
    return 1;
}

static int cut(lua_State *L) {
    const journal *j = bind_owned(L, 1, BIND_PRIVATE);
    if (ftruncate(j->file, (off_t)luaL_checkinteger(L, 2)) != 0)
        refuse(L, j, "write");
    return 0;
}

static int append(lua_State *L) {
    const journal *j = bind_owned(L, 1, BIND_PRIVATE);
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(j->file, bytes + done, size - done);
        if (written < 0)
            refuse(L, j, "write");
        done += (size_t)written;
    }
    return 0;
}

static int sync_journal(lua_State *L) {
    const journal *j = bind_owned(L, 1, BIND_PRIVATE);
    if (fsync(j->file) != 0 && errno != EINVAL)
        refuse(L, j, "write");
    return 0;
}

void bind_open_journal(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"open_journal", open_journal}, {"read_journal", read_journal}, {"cut_journal", cut},
        {"append_journal", append},     {"sync_journal", sync_journal}, {NULL, NULL},
    };
    luaL_setfuncs(L, FUNCTIONS, 0);
}
