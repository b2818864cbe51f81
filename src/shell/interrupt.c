#include "interrupt.h"

#include "mlp/runtime.h"
#include "wrap.h"

#include <lauxlib.h>
#include <signal.h>
#include <string.h>

static lua_State *_Atomic running;

/* A permanent hook would slow all Lua code, so it is set only by the signal, and takes itself
 * off any thread that it outlives the interrupt on. */
static void stop_hook(lua_State *L, lua_Debug *frame) {
    (void)frame;
    if (mlp_interrupted())
        luaL_error(L, "interrupted");
    lua_sethook(L, NULL, 0, 0);
}

/* lua_sethook is written to be safe in a signal handler. */
static void arm(lua_State *L) {
    lua_sethook(L, stop_hook, LUA_MASKCOUNT, 1);
}

static void on_signal(int number) {
    (void)number;
    mlp_set_interrupted(true);
    arm(running);
}

static void switch_to(lua_State *L) {
    running = L;
    if (mlp_interrupted())
        arm(L);
}

/* Calls the first upvalue with `thread` marked as running. */
static int call_on_thread(lua_State *L, lua_State *thread) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    switch_to(thread ? thread : L);
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    switch_to(L);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

/* coroutine.resume and coroutine.close. */
static int call_on_argument(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTHREAD);
    return call_on_thread(L, lua_tothread(L, 1));
}

static int call_wrapped(lua_State *L) {
    return call_on_thread(L, lua_tothread(L, lua_upvalueindex(2)));
}

/* The function that coroutine.wrap makes has its thread as its only upvalue. */
static int wrap(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    lua_getupvalue(L, -1, 1);
    lua_pushcclosure(L, call_wrapped, 2);
    return 1;
}

/* os.execute ignores Ctrl-C while its command runs, so the way that the command ended must tell. */
static int execute(lua_State *L) {
    int results = call_original(L);
    if (results == 3 && lua_type(L, -2) == LUA_TSTRING &&
        strcmp(lua_tostring(L, -2), "signal") == 0 && lua_tointeger(L, -1) == SIGINT)
        on_signal(SIGINT);
    return results;
}

void interrupt_install(lua_State *L) {
    wrap_function(L, "coroutine", "resume", call_on_argument);
    wrap_function(L, "coroutine", "close", call_on_argument);
    wrap_function(L, "coroutine", "wrap", wrap);
    wrap_function(L, "os", "execute", execute);
    running = L;
    /* Without SA_RESTART, so that a blocked read returns. */
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
}

void interrupt_clear(void) {
    mlp_set_interrupted(false);
}

void interrupt_uninstall(void) {
    signal(SIGINT, SIG_DFL);
    interrupt_clear();
}
