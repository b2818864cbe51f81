/* Runs Lua functions in forked processes. Each gets a process of its own, so it starts from the
 * caller's state, and nothing that it changes or breaks reaches the next one. */
#include "bind.h"
#include "mlp/runtime.h"
#include "module.h"
#include "sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY, OUTPUT, ERRORS, CHANNELS };
static const char *const CHANNEL_NAMES[] = {"reply", "stdout", "stderr"};

enum { MOST_WORKERS = MLP_MAX_THREADS, READ_SIZE = 65536, READS_AT_THE_END = 16 };
enum { STATUS_OF_EXIT_CALL = 86 };

typedef struct {
    pid_t process;
    lua_Integer job;
    int files[CHANNELS]; /* the parent's ends; -1 once closed */
} worker;

typedef struct {
    size_t count;
    worker workers[MOST_WORKERS];
} pool;

static void close_files(int files[CHANNELS]) {
    for (int c = 0; c < CHANNELS; c++) {
        if (files[c] >= 0)
            close(files[c]);
        files[c] = -1;
    }
}

/* The last worker takes the place of this one. Returns the wait status. */
static int reap(pool *p, worker *w) {
    int status = 0;
    close_files(w->files);
    while (waitpid(w->process, &status, 0) < 0 && errno == EINTR)
        continue;
    *w = p->workers[--p->count];
    return status;
}

static void kill_all(pool *p) {
    for (size_t i = 0; i < p->count; i++)
        kill(p->workers[i].process, SIGKILL);
    while (p->count > 0)
        reap(p, &p->workers[0]);
}

static void free_pool(void *p) {
    kill_all(p);
    free(p);
}

/* Closing the pool kills what still runs. That is C code, so it also works after Ctrl-C. */
static int new_pool(lua_State *L) {
    bind_owner *owner = bind_new_owner(L, BIND_PRIVATE, free_pool, 0);
    owner->object = calloc(1, sizeof(pool));
    if (!owner->object)
        bind_raise(L, "not enough memory");
    return 1;
}

/* The exit handlers are the parent's, and so are the positions in its open files. */
static _Noreturn void leave(int status) {
    fflush(NULL);
    _exit(status);
}

static void on_exit_call(void) {
    leave(STATUS_OF_EXIT_CALL);
}

/* The parent never writes to the reply socket, so a read returns only once the parent is gone,
 * however it died. */
static void *follow_parent(void *file) {
    char byte;
    while (read(*(int *)file, &byte, 1) < 0 && errno == EINTR)
        continue;
    _exit(EXIT_FAILURE);
}

static void become_worker(pool *p, int files[CHANNELS]) {
    for (; p->count > 0; p->count--)
        close_files(p->workers[p->count - 1].files);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        dup2(nothing, STDERR_FILENO);
    }
    bind_clear_progress(); /* unseen, since the line is the parent's */
    dup2(files[OUTPUT], STDOUT_FILENO);
    dup2(files[ERRORS], STDERR_FILENO);
    signal(SIGINT, SIG_DFL);
    atexit(on_exit_call);
    pthread_t thread;
    pthread_create(&thread, NULL, follow_parent, &files[REPLY]);
}

/* Calls the function on top, and sends the string that it returns. */
static _Noreturn void work(lua_State *L, int reply) {
    bool ok = lua_pcall(L, 0, 1, 0) == LUA_OK;
    if (mlp_interrupted())
        raise(SIGINT);
    size_t size = 0;
    const char *text = lua_tolstring(L, -1, &size);
    FILE *out = ok ? fdopen(reply, "w") : stderr;
    if (out && text)
        fwrite(text, 1, size, out);
    leave(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool open_channels(int ours[CHANNELS], int theirs[CHANNELS]) {
    for (int c = 0; c < CHANNELS; c++) {
        int ends[2];
        if ((c == REPLY ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) != 0)
            return false;
        ours[c] = ends[0];
        theirs[c] = ends[1];
        fcntl(ours[c], F_SETFL, O_NONBLOCK);
        fcntl(ours[c], F_SETFD, FD_CLOEXEC);
        fcntl(theirs[c], F_SETFD, FD_CLOEXEC);
    }
    return true;
}

/* (pool, job, threads, function) gives nothing, or why the system has no process to spare. */
static int start(lua_State *L) {
    pool *p = bind_owned(L, 1, BIND_PRIVATE);
    luaL_argcheck(L, p->count < MOST_WORKERS, 1, "full");
    worker w = {.process = -1, .job = luaL_checkinteger(L, 2), .files = {-1, -1, -1}};
    size_t threads = (size_t)luaL_checkinteger(L, 3);
    lua_settop(L, 4);
    int theirs[CHANNELS] = {-1, -1, -1};
    fflush(NULL); /* or both processes would write what is buffered */
    if (open_channels(w.files, theirs))
        w.process = fork();
    if (w.process == 0) {
        close_files(w.files);
        become_worker(p, theirs);
        mlp_set_threads(threads);
        work(L, theirs[REPLY]);
    }
    int failure = errno;
    close_files(theirs);
    if (w.process > 0) {
        p->workers[p->count++] = w;
        return 0;
    }
    close_files(w.files);
    lua_pushstring(L, strerror(failure));
    return 1;
}

/* Appends to the list on top, and leaves the new event above it. */
static void push_event(lua_State *L, lua_Integer job, const char *kind) {
    lua_createtable(L, 0, 4);
    bind_set_integer(L, "job", (size_t)job);
    bind_set_string(L, "kind", kind);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, (lua_Integer)lua_rawlen(L, -3) + 1);
}

/* False if there was nothing to read. */
static bool read_channel(lua_State *L, worker *w, int channel) {
    char bytes[READ_SIZE];
    ssize_t size = w->files[channel] < 0 ? -1 : read(w->files[channel], bytes, sizeof bytes);
    if (size == 0) {
        close(w->files[channel]);
        w->files[channel] = -1;
    }
    if (size <= 0)
        return false;
    push_event(L, w->job, CHANNEL_NAMES[channel]);
    lua_pushlstring(L, bytes, (size_t)size);
    lua_setfield(L, -2, "text");
    lua_pop(L, 1);
    return true;
}

/* A command that the worker left running may hold its pipes, so their end is not waited for. */
static void finish(lua_State *L, pool *p, worker *w) {
    for (int c = OUTPUT; c < CHANNELS; c++)
        for (int i = 0; i < READS_AT_THE_END && read_channel(L, w, c); i++)
            continue;
    push_event(L, w->job, "end");
    int status = reap(p, w);
    if (WIFSIGNALED(status)) {
        int number = WTERMSIG(status);
        bind_set_string(L, "signal", strsignal(number));
        bind_set_boolean(L, "is_from_outside",
                         number == SIGKILL || number == SIGTERM || number == SIGINT ||
                             number == SIGHUP);
    } else {
        bind_set_integer(L, "status", (size_t)WEXITSTATUS(status));
        bind_set_boolean(L, "called_exit", WEXITSTATUS(status) == STATUS_OF_EXIT_CALL);
    }
    lua_pop(L, 1);
}

/* (pool, most seconds to wait) gives a list of events. */
static int await(lua_State *L) {
    pool *p = bind_owned(L, 1, BIND_PRIVATE);
    struct pollfd watched[MOST_WORKERS * CHANNELS];
    for (size_t i = 0; i < p->count * CHANNELS; i++)
        watched[i] = (struct pollfd){p->workers[i / CHANNELS].files[i % CHANNELS], POLLIN, 0};
    poll(watched, p->count * CHANNELS, (int)(1000 * luaL_checknumber(L, 2)));
    if (mlp_interrupted())
        kill_all(p);
    lua_newtable(L);
    for (size_t i = p->count; i-- > 0;) {
        for (int c = 0; c < CHANNELS; c++)
            if (watched[i * CHANNELS + (size_t)c].revents)
                read_channel(L, &p->workers[i], c);
        if (p->workers[i].files[REPLY] < 0)
            finish(L, p, &p->workers[i]);
    }
    return 1;
}

void bind_open_workers(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"new_workers", new_pool},
        {"start_worker", start},
        {"await_workers", await},
        {NULL, NULL},
    };
    luaL_setfuncs(L, FUNCTIONS, 0);
    bind_set_integer(L, "most_workers", MOST_WORKERS);
}
